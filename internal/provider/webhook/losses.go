package webhook

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/command"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const howToReplay = "The feed keeps events for 30 days. To send them, put the receiver's secret in SURSA_WEBHOOK_SECRET, and run this with its URL:\n\n  "

// countLosses returns the warning to give once a webhook is deleted, and its log with it.
func countLosses(ctx context.Context, inv *inventory.Inventory, state resourceModel) diag.Diagnostics {
	health := recovery.CheckOne(ctx, inv.API, state.webhook(), recovery.Rules{}, nil)
	isDisabled := health.Problem == recovery.Disabled
	missedNothing := health.Err == nil && health.Queued+health.Exhausted == 0 && !isDisabled
	if missedNothing || sursa.IsNotFound(health.Err) {
		return nil
	}
	summary := "Deliveries were lost with a webhook"
	detail := fmt.Sprintf("had %d queued and %d exhausted deliveries.", health.Queued, health.Exhausted)
	if isDisabled {
		detail += " It also missed every event since it was disabled."
	}
	if health.Err != nil {
		summary = "Deliveries may have been lost with a webhook"
		detail = "is deleted, and its log could not be read before: " + diagnostic.Sentence(health.Err.Error())
	}
	return diag.Diagnostics{diag.NewWarningDiagnostic(summary, fmt.Sprintf("Webhook %s %s %s%s", state.name(), detail, howToReplay, command.Replay(health.Missed(), command.SomeURL)))}
}

// warnOfPlannedLosses goes by the status, since a plan reads no delivery log.
func warnOfPlannedLosses(state resourceModel, diags *diag.Diagnostics) {
	status := state.Status.ValueString()
	if status == sursa.StatusPaused || status == sursa.StatusDisabled {
		diags.AddWarning("This plan destroys a webhook that has undelivered events", fmt.Sprintf(
			"Webhook %s is %s, and its queue goes with it. To deliver those events first, see `%s status %s`. "+
				"Otherwise the apply counts them, and shows how to replay them from the feed.", state.name(), status, command.Program, state.id()))
	}
}

// deletedElsewhere cannot say since when, because a webhook's log goes with it.
func deletedElsewhere(state resourceModel) diag.Diagnostic {
	return diag.NewWarningDiagnostic("Events have been missed since a webhook was deleted", fmt.Sprintf(
		"Webhook %s was deleted outside Terraform. Events since then did not reach its receiver, and a new webhook will not get them. %s%s",
		state.name(), howToReplay, command.Replay(recovery.Health{Webhook: state.webhook()}.Missed(), command.SomeURL)))
}

// replaced comes from the apply, since Terraform drops a provider's warnings from the plan of a replacement.
func replaced(either resourceModel) diag.Diagnostic {
	return diag.NewWarningDiagnostic("The receiver of a replaced webhook needs the new secret", fmt.Sprintf(
		"This apply has deleted a webhook for %s, and created another with the same URL. That one has a secret of its own, "+
			"and the receiver refuses its deliveries until it holds it. A sursa_webhook_secret_confirmation shows that it does.",
		sursa.Host(either.settings().URL)))
}
