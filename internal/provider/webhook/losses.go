package webhook

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const howToReplay = "The feed keeps events for 30 days. To send them, put the receiver's secret in SURSA_WEBHOOK_SECRET, and run this with its URL:\n\n  "

// countLosses returns the warning to give once a webhook is deleted, and its log with it.
func countLosses(ctx context.Context, inv *inventory.Inventory, state resourceModel) diag.Diagnostics {
	webhook := state.webhook()
	health, err := recovery.CheckQueue(ctx, inv.API, webhook)
	if sursa.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return diag.Diagnostics{diag.NewWarningDiagnostic("Deliveries may have been lost with a webhook", fmt.Sprintf(
			"Webhook %s is deleted, and its queue could not be read before: %s\n\n%s%s",
			state.name(), diagnostic.Sentence(err.Error()), howToReplay, recovery.Health{Webhook: webhook}.ReplayCommand()))}
	}
	if health.OldestUndelivered.IsZero() {
		return nil
	}
	lost := fmt.Sprintf("%d queued deliveries", health.Queued)
	if health.Truncated {
		lost = "at least " + lost
	}
	if health.Queued == 0 {
		lost = "deliveries that Sursa had given up on"
	}
	if webhook.Status == sursa.StatusDisabled {
		lost += ", and it missed every event since it was disabled"
	}
	return diag.Diagnostics{diag.NewWarningDiagnostic("Deliveries were lost with a webhook", fmt.Sprintf(
		"Webhook %s had %s. %s%s", state.name(), lost, howToReplay, health.ReplayCommand()))}
}

// warnOfPlannedLosses goes by the status, since a plan reads no delivery log.
func warnOfPlannedLosses(state resourceModel, diags *diag.Diagnostics) {
	status := state.Status.ValueString()
	if status == sursa.StatusPaused || status == sursa.StatusDisabled {
		diags.AddWarning("This plan destroys a webhook that has undelivered events", fmt.Sprintf(
			"Webhook %s is %s, and its queue goes with it. To deliver those events first, see `%s status %s`. "+
				"Otherwise the apply counts them, and shows how to replay them from the feed.", state.name(), status, recovery.Program, state.id()))
	}
}

// deletedElsewhere cannot say since when, because a webhook's log goes with it.
func deletedElsewhere(state resourceModel) diag.Diagnostic {
	return diag.NewWarningDiagnostic("Events have been missed since a webhook was deleted", fmt.Sprintf(
		"Webhook %s was deleted outside Terraform. Events since then did not reach its receiver, and a new webhook will not get them. %s%s",
		state.name(), howToReplay, recovery.Health{Webhook: state.webhook()}.ReplayCommand()))
}
