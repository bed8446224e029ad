package webhook

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (r *webhookResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	var plan, state resourceModel
	diags := &resp.Diagnostics
	exists := !req.State.Raw.IsNull()
	if exists {
		diags.Append(req.State.Get(ctx, &state)...)
	}
	if req.Plan.Raw.IsNull() {
		warnOfPlannedLosses(state, diags)
		return
	}
	// Converting takes most of a large plan's time, so it is done only for what differs.
	plan = state
	if !req.Plan.Raw.Equal(req.State.Raw) {
		diags.Append(req.Plan.Get(ctx, &plan)...)
	}
	proposed := plan
	if diags.HasError() {
		return
	}

	if exists {
		plan.keepSpelling(state.reportedModel)
		plan.Secret = state.Secret
		plan.Status = plannedStatus(state.Status, plan.ResumeWhenPaused)
		r.warnOfMove(ctx, plan, state, diags)
		if r.Provider.Plan.NoteWebhookStays(state.id()) {
			diags.Append(diagnostic.SecretDropped(state.id()))
		}
	}
	for _, eventType := range plan.settings().Events {
		if !slices.Contains(state.settings().Events, eventType) {
			diagnostic.WarnOfMisspelling("events", eventType, diags)
		}
	}
	plan.Secret = plannedSecret(plan.Secret, plan.StoreSecret)
	r.warnOfSecret(ctx, plan, state, req.Private, diags)
	if !reflect.DeepEqual(plan, proposed) {
		diags.Append(resp.Plan.Set(ctx, plan)...)
	}
}

func plannedStatus(status types.String, resumeWhenPaused types.Bool) types.String {
	if status.ValueString() != sursa.StatusPaused {
		return status
	}
	if resumeWhenPaused.IsUnknown() {
		return types.StringUnknown()
	}
	if resumeWhenPaused.ValueBool() {
		return types.StringValue(sursa.StatusActive)
	}
	return status
}

// warnOfMove is for the URLs that shift when an entry leaves the middle of a list under count.
func (r *webhookResource) warnOfMove(ctx context.Context, plan, state resourceModel, diags *diag.Diagnostics) {
	from := state.settings()
	to := plan.settings()
	if plan.URL.IsUnknown() || to.DeliveryKey() == from.DeliveryKey() {
		return
	}
	if newHost := sursa.Host(sursa.CanonicalURL(to.URL)); newHost != sursa.Host(sursa.CanonicalURL(from.URL)) {
		diags.AddWarning("This webhook will deliver to another host", fmt.Sprintf(
			"Webhook %s moves to %s. It keeps its secret, which the receiver there must hold, and its queued deliveries go there too.\n\n"+
				"If an entry has left a list under count, so that the others moved up, use for_each instead, with moved blocks.", state.name(), newHost))
	}

	inv := r.Provider.OptionalInventory()
	if inv == nil || plan.AllowDuplicate.ValueBool() {
		return
	}
	duplicates, _ := inv.Duplicates(ctx, state.id(), to) // a warning is not worth failing a plan for
	if len(duplicates) > 0 {
		diags.AddWarning("This plan makes a webhook the duplicate of another", fmt.Sprintf(
			"Webhook %s gets the URL, events and payload that webhook %s has now. Unless this plan changes or destroys that one, "+
				"every event is delivered twice, under different secrets. If you want both, set allow_duplicate = true.", state.name(), duplicates[0].ID))
	}
}
