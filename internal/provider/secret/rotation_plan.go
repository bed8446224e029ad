package secret

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func (r rotationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var plan, state rotation
	diags := &resp.Diagnostics
	exists, stays := !req.State.Raw.IsNull(), !req.Plan.Raw.IsNull()
	if exists {
		diags.Append(req.State.Get(ctx, &state)...)
	}
	if stays {
		diags.Append(req.Plan.Get(ctx, &plan)...)
	}
	sameWebhook := plan.WebhookID.Equal(state.WebhookID)
	if exists && !sameWebhook && !state.isSuperseded() {
		diags.AddWarning("This plan destroys the only copy of a webhook's secret", fmt.Sprintf(
			"That is harmless if webhook %s is destroyed too. If it stays, it keeps signing with this secret, "+
				"which Sursa cannot show again: only another rotation gives you one.", state.webhookID()))
	}
	if !stays || diags.HasError() {
		return
	}

	switch verdict := decide(plan, state, time.Time{}); {
	case !sameWebhook:
		plan.awaitSecret()
		r.warnOfFirstRotation(ctx, plan, diags)
	case verdict == keep:
		plan.keepSecret(state)
		if plan.revokes(state) {
			diags.AddWarning("This plan revokes a webhook's previous secret", fmt.Sprintf(
				"overlap_hours changes to 0, so the previous secret of webhook %s stops working now instead of at %s. "+
					"Every receiver must have the current secret.", state.webhookID(), state.PreviousExpiresAt.ValueString()))
		}
	case state.isSuperseded() && unanswered.Get(ctx, req.Private, diags).suits(plan, state):
		plan.awaitSecret()
		diags.AddWarning("This plan finishes a rotation whose reply was lost", fmt.Sprintf(
			"An earlier apply asked for a new secret for webhook %s and got no answer. Apply soon to collect that secret. "+
				"It rotates again only if that secret cannot be had or is outdated.", state.webhookID()))
	default:
		plan.awaitSecret()
		warnOfRotation(plan, state, verdict, diags)
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

func (r rotationResource) warnOfFirstRotation(ctx context.Context, plan rotation, diags *diag.Diagnostics) {
	// A warning is not worth failing a plan for, so trouble with the API is left to apply.
	client := r.connection.Client(&diag.Diagnostics{})
	// Apply plans again, and by then a new webhook has its id too.
	if plan.WebhookID.IsUnknown() || client != nil && client.HasWritten(plan.webhookID()) {
		return
	}
	deadline := "before the overlap ends"
	if plan.wantsNoOverlap() {
		deadline = "at once, since overlap_hours is 0"
	} else if !plan.OverlapHours.IsUnknown() {
		deadline = fmt.Sprintf("within the overlap of %d hours", plan.overlapHours())
	}
	diags.AddWarning("This plan rotates the secret of an existing webhook", fmt.Sprintf(
		"Creating this resource gives webhook %s a new secret. Its receivers must switch to it %s.", plan.webhookID(), deadline))
	if client == nil {
		return
	}
	if webhook, err := client.SharedWebhook(ctx, plan.webhookID()); err == nil && webhook.PreviousExpiresAt.Set {
		warnOfCutOverlap(plan, "rotates", webhook.PreviousExpiresAt.Value.UTC().Format(time.RFC3339), diags)
	}
}

func warnOfRotation(plan, state rotation, verdict verdict, diags *diag.Diagnostics) {
	rotates := "rotates"
	if verdict == mayRotate {
		rotates = "may rotate"
	}
	if state.isSuperseded() {
		diags.AddWarning("This plan rotates a secret that was superseded", fmt.Sprintf(
			"The secret of webhook %s was rotated outside this resource, or by an apply whose reply was lost, "+
				"so the one in state is no longer current.\n\nIf every plan says this, a second sursa_webhook_secret_rotation "+
				"for the same webhook is the likely cause, here or in another configuration. "+
				"Two of them supersede each other for ever: remove one.", state.webhookID()))
	}
	if state.hasOpenOverlap() {
		warnOfCutOverlap(plan, rotates, state.PreviousExpiresAt.ValueString(), diags)
	}
	if plan.wantsNoOverlap() {
		diags.AddWarning("This plan rotates a secret with no overlap", fmt.Sprintf(
			"This plan %s the secret of webhook %s, and overlap_hours is 0. Receivers then refuse deliveries until they have the new secret, "+
				"and Sursa retries those.", rotates, state.webhookID()))
	}
}

func warnOfCutOverlap(plan rotation, rotates, until string, diags *diag.Diagnostics) {
	diags.AddWarning("This plan cuts an overlap short", fmt.Sprintf(
		"The previous secret of webhook %s is valid until %s. This plan %s again, which ends that secret at once. "+
			"Make sure that no receiver still depends on it.", plan.webhookID(), until, rotates))
}
