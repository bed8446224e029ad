package secret

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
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
	config.IsExistingSecretSuperseded = r.Provider.Plan.IsSuperseded(issuedSecret.Value(existingSecret))

	var report rotation.Report
	plan.ExpectedSince = saved.ExpectedSince
	plan.CutsOverlap = saved.CutsOverlap
	mayBeFirst := !state.Describes(config) || config.WebhookID.Unknown
	if mayBeFirst {
		// An apply plans again, and Terraform stops it if a known value differs. Nothing else reaches a create from its saved plan.
		report, plan.ExpectedSince = r.readForFirstRotation(ctx, config, diags)
	}
	if diags.HasError() {
		return
	}
	if !state.Describes(config) {
		r.noteDroppedSecret(state, diags)
	}
	decision := rotation.Decide(config, state, report)
	logDecision(ctx, "Planned a step", plan.webhookID(), decision)
	if decision.Step == rotation.Refuse {
		diags.Append(refusal(decision.Reason, state, plan.webhookID()))
		return
	}
	if mayBeFirst {
		plan.CutsOverlap = plannedCut(decision)
	}
	diags.Append(warnings(decision, config, state, report)...)
	plan.outputs = plannedOutputs(decision, config, state, saved.outputs, plan.AgeRecipients)
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

// noteDroppedSecret warns if the webhook turns out to stay, whichever of the two resources Terraform plans first.
func (r *rotationResource) noteDroppedSecret(state rotation.State, diags *diag.Diagnostics) {
	holdsCurrentSecret := state.Status == rotation.Current || state.Status == rotation.Due
	if id := sursa.ID(state.WebhookID); holdsCurrentSecret && r.Provider.Plan.NoteSecretDropped(id) {
		diags.Append(diagnostic.SecretDropped(id))
	}
}

// readForFirstRotation returns Sursa's report, and the planned expected_secret_issued_at.
func (r *rotationResource) readForFirstRotation(ctx context.Context, config rotation.Config, diags *diag.Diagnostics) (rotation.Report, types.String) {
	live, found := lookUpInPlan(ctx, r.Provider, sursa.ID(config.WebhookID.Value), diags)
	switch found {
	case notKnownYet:
		return rotation.Report{}, types.StringUnknown()
	case missing:
		return rotation.Report{IsMissing: true}, types.StringUnknown()
	case createdInThisRun:
		return rotation.Report{IsNew: true}, types.StringNull()
	}
	return newReport(live, time.Time{}), attribute.Time(live.SecretSince())
}

// plannedCut is never true, since an overlap may run out before the apply. Terraform stops an apply
// in which a known value has become unknown, so a plan that said false cuts nothing short.
func plannedCut(decision rotation.Decision) types.Bool {
	if decision.MayCutOverlap() {
		return types.BoolUnknown()
	}
	return types.BoolValue(false)
}

// plannedOutputs leaves unknown only what the apply may change, so that no consumer of the secret is touched for nothing.
func plannedOutputs(decision rotation.Decision, config rotation.Config, state rotation.State, saved outputs, recipients types.Set) outputs {
	if decision.MayChangeSecret() {
		awaited := awaitedOutputs(recipients)
		if !state.Describes(config) {
			awaited.PreviousSecret = types.StringNull()
		}
		return awaited
	}
	if decision.Revokes {
		state = state.Revoked()
	}
	if decision.Step == rotation.Adopt {
		// rotated_at is known, so Terraform stops an apply that has lost the write-only value and would rotate.
		awaited := awaitedOutputs(recipients)
		adopted := saved.showing(state.Adopted(config, time.Time{}))
		adopted.Secret = awaited.Secret
		adopted.EncryptedSecret = awaited.EncryptedSecret
		if config.Period.Unknown || config.Period.Value > 0 {
			adopted.Status = awaited.Status
			adopted.NextRotationAt = awaited.NextRotationAt
		}
		return adopted
	}
	kept := saved.showing(state.Kept(config))
	if decision.Step == rotation.DecideAtApply && !state.OverlapEnd.IsZero() {
		kept.PreviousSecret = types.StringUnknown()
		kept.PreviousExpiresAt = types.StringUnknown()
	}
	return kept
}
