package webhook

import (
	"context"
	"errors"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/private"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (r *webhookResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state resourceModel
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	diags.Append(resp.Identity.Set(ctx, identityModel{state.ID})...)
	inv := r.Provider.RefreshInventory(diags)
	if inv == nil || diags.HasError() {
		return
	}
	saved := state
	err := r.refresh(ctx, inv, &state, resp.Private, diags)
	switch {
	case errors.Is(err, inventory.ErrDeleted):
		diags.Append(deletedElsewhere(state))
		resp.State.RemoveResource(ctx)
	case err != nil:
		diags.Append(diagnostic.Failure("Could not read webhook "+state.name(), err))
	case !reflect.DeepEqual(state, saved): // the response starts as the saved state, and converting is slow
		diags.Append(resp.State.Set(ctx, state)...)
	}
}

// refresh takes over what has changed at Sursa, and leaves every other value in the user's spelling.
func (r *webhookResource) refresh(ctx context.Context, inv *inventory.Inventory, state *resourceModel, notes private.State, diags *diag.Diagnostics) error {
	saved := state.savedWebhook(private.SavedWebhook.Get(ctx, notes, diags))
	spelt := serverSpelling.Get(ctx, notes, diags)
	expected := spelt.of(state.settings())
	isAsSaved := func(live sursa.Webhook) bool {
		return len(live.Differences(expected)) == 0 && string(live.Status) == state.Status.ValueString()
	}
	live, err := inv.Cached(ctx, saved, isAsSaved)
	if err != nil {
		return err
	}
	if owner := inv.OwnerAfterRead(ctx, saved.Owner); owner != saved.Owner {
		saved.Owner = owner
		recordOwner(ctx, notes, saved, diags)
	}
	if drifted := live.Differences(expected); len(drifted) > 0 {
		state.set(live.Settings, drifted...)
		serverSpelling.Set(ctx, notes, spelt.without(drifted), diags)
	}
	state.Status = types.StringValue(string(live.Status))
	if state.CreatedAt.IsNull() {
		state.CreatedAt = attribute.Time(live.CreatedAt)
	}
	warnOfStatus(*state, diags)
	r.noteIfSuperseded(ctx, *state, live, notes, diags)
	return nil
}

func warnOfStatus(state resourceModel, diags *diag.Diagnostics) {
	status := state.Status.ValueString()
	if status == sursa.StatusPaused && !state.ResumeWhenPaused.ValueBool() {
		diags.AddWarning("Webhook "+state.name()+" is paused",
			"Sursa pauses a webhook after ten failed attempts in a row, and queues its events meanwhile. "+
				"Once the receiver works, run `"+recovery.Program+" recover "+state.ID.ValueString()+"`, or apply with resume_when_paused = true.")
	}
	if status == sursa.StatusDisabled {
		diags.AddWarning("Webhook "+state.name()+" is disabled",
			"Sursa disables a webhook whose receiver answers 410, and delivers nothing more to it. "+
				"Remove it from the configuration, or fix the receiver and apply with -replace, which gives it a new id and secret.")
	}
}
