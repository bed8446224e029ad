package secret

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (r *rotationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var plan, saved rotationModel
	var state rotation.State
	diags := &resp.Diagnostics
	if !req.State.Raw.IsNull() {
		diags.Append(req.State.Get(ctx, &saved)...)
		state = saved.state(ctx, req.Private, diags)
	}
	if req.Plan.Raw.IsNull() {
		r.noteDroppedSecret(state, diags)
		return
	}
	diags.Append(req.Plan.Get(ctx, &plan)...)
	existingSecret := existingSecretIn(ctx, req.Config, diags)
	config := plan.config(existingSecret)
	if diags.HasError() {
		return
	}

	var report rotation.Report
	if config.WebhookID.Unknown || !state.Describes(config) {
		report = r.reportForFirstRotation(ctx, config)
	}
	if !state.Describes(config) {
		r.noteDroppedSecret(state, diags)
	}
	decision := rotation.Decide(config, state, report)
	if decision.Step == rotation.Refuse {
		diags.Append(refusal(decision.Reason, state, plan.webhookID()))
		return
	}
	if decision.Step == rotation.Adopt && r.isKnownOutdated(existingSecret) {
		diags.Append(outdatedExistingSecret(state))
		return
	}
	diags.Append(warnings(decision, config, state, report)...)
	plan.outputs = plannedOutputs(decision, config, state, saved.outputs, plan.AgeRecipients)
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

func (r *rotationResource) noteDroppedSecret(state rotation.State, diags *diag.Diagnostics) {
	holdsCurrentSecret := state.Status == rotation.Current || state.Status == rotation.Due
	if id := sursa.ID(state.WebhookID); holdsCurrentSecret && r.Provider.Plan.NoteSecretDropped(id) {
		diags.Append(diagnostic.SecretDropped(id))
	}
}

// reportForFirstRotation leaves trouble with the API to apply, since a warning is not worth failing a plan for.
func (r *rotationResource) reportForFirstRotation(ctx context.Context, config rotation.Config) rotation.Report {
	if config.WebhookID.Unknown {
		return rotation.Report{IsNew: r.Provider.Plan.CreatesWebhook()}
	}
	inv, id := r.Provider.OptionalInventory(), sursa.ID(config.WebhookID.Value)
	if inv == nil {
		return rotation.Report{}
	}
	// Apply plans again, and by then a new webhook has its id.
	if _, isNew := inv.Created(id); isNew {
		return rotation.Report{IsNew: true}
	}
	live, err := inv.Cached(ctx, inventory.JustWritten(id), inventory.AnyVersion)
	if err != nil {
		return rotation.Report{}
	}
	return newReport(live, time.Time{})
}

func plannedOutputs(decision rotation.Decision, config rotation.Config, state rotation.State, saved outputs, recipients types.Set) outputs {
	if decision.MayChangeSecret() {
		awaited := awaitedOutputs(recipients)
		// These differ so that Terraform stops an apply whose unknown webhook_id, taken for a new webhook's, is a live one's.
		if decision.Step == rotation.Rotate && decision.Reason == rotation.NewWebhook {
			awaited.PreviousSecret = types.StringNull()
		}
		if decision.Reason == rotation.FirstRotation && state.WebhookID == "" {
			awaited.PreviousSecret = types.StringUnknown()
		}
		return awaited
	}
	if decision.Step == rotation.Adopt {
		// rotated_at is known, so Terraform stops an apply that has lost the write-only value and would rotate.
		awaited := awaitedOutputs(recipients)
		adopted := saved.showing(state.Adopted(config, time.Time{}))
		adopted.Secret, adopted.EncryptedSecret = awaited.Secret, awaited.EncryptedSecret
		if config.Period.Unknown || config.Period.Value > 0 {
			adopted.Status, adopted.NextRotationAt = awaited.Status, awaited.NextRotationAt
		}
		return adopted
	}
	kept := saved.showing(state.Kept(config, decision.Step))
	if decision.Step == rotation.DecideAtApply && !state.OverlapEnd.IsZero() {
		kept.PreviousSecret, kept.PreviousExpiresAt = types.StringUnknown(), types.StringUnknown()
	}
	return kept
}
