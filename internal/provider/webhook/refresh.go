package webhook

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/command"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Read takes over what has changed at Sursa, and leaves every other value in the user's spelling.
func (r *webhookResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state resourceModel
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	diags.Append(resp.Identity.Set(ctx, identityModel{state.ID})...)
	saved := state.savedWebhook(providerdata.SavedWebhook.Get(ctx, req.Private, diags))
	spelt := serverSpelling.Get(ctx, req.Private, diags)
	inv := r.Provider.RefreshInventory(diags)
	if inv == nil || diags.HasError() {
		return
	}
	ctx = providerdata.ForWebhook(ctx, state.id())
	expected := spelt.of(state.settings())
	isAsSaved := func(live sursa.Webhook) bool {
		return len(live.Differences(expected)) == 0 && string(live.Status) == state.Status.ValueString()
	}
	live, err := inv.Cached(ctx, saved, isAsSaved)
	if errors.Is(err, inventory.ErrDeleted) {
		diags.Append(deletedElsewhere(state))
		resp.State.RemoveResource(ctx)
		return
	}
	if err != nil {
		diags.Append(diagnostic.Failure("Could not read webhook "+state.name(), err))
		return
	}

	if owner := inv.OwnerAfterRead(ctx, saved.Owner); owner != saved.Owner {
		saved.Owner = owner
		recordOwner(ctx, resp.Private, saved, diags)
	}
	if !isAsSaved(live) || state.CreatedAt.IsNull() { // the response starts as the saved state, and converting is slow
		drifted := live.Differences(expected)
		state.set(live.Settings, drifted...)
		serverSpelling.Set(ctx, resp.Private, spelt.without(drifted), diags)
		state.Status = types.StringValue(string(live.Status))
		state.CreatedAt = attribute.Time(cmp.Or(saved.CreatedAt, live.CreatedAt))
		diags.Append(resp.State.Set(ctx, state)...)
	}
	warnOfStatus(state, diags)
	r.noteIfSuperseded(ctx, state, live, req.Private, diags)
}

func warnOfStatus(state resourceModel, diags *diag.Diagnostics) {
	status := state.Status.ValueString()
	if status == sursa.StatusPaused && !state.ResumeWhenPaused.ValueBool() {
		diags.AddWarning("Webhook "+state.name()+" is paused",
			"Sursa pauses a webhook after ten failed attempts in a row, and queues its events meanwhile. "+
				"Once the receiver works, run `"+command.Program+" recover "+state.ID.ValueString()+"`, or apply with resume_when_paused = true.")
	}
	if status == sursa.StatusDisabled {
		diags.AddWarning("Webhook "+state.name()+" is disabled",
			"Sursa disables a webhook whose receiver answers 410, and delivers nothing more to it. "+
				"Remove it from the configuration, or fix the receiver and apply with -replace, which gives it a new id and secret.")
	}
}
