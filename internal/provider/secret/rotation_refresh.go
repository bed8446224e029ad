package secret

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (r *rotationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var saved rotationModel
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &saved)...)
	diags.Append(resp.Identity.Set(ctx, saved.identity())...)
	state := saved.state(ctx, req.Private, diags)
	webhook := saved.savedWebhook(ctx, req.Private, diags)
	inv := r.Provider.RefreshInventory(diags)
	if inv == nil || diags.HasError() {
		return
	}
	ctx = providerdata.ForWebhook(ctx, webhook.ID)
	showsState := func(live sursa.Webhook) bool { return newReport(live, inv.API.Now()).Shows(state) }
	live, err := inv.Cached(ctx, webhook, showsState)
	if err == nil && !live.RotatedAt.Present && !state.Notes.OverlapUnknown { // the list may leave out what a single read tells
		live, err = inv.Fresh(ctx, webhook, showsState)
	}
	if errors.Is(err, inventory.ErrDeleted) {
		resp.State.RemoveResource(ctx)
		return
	}
	if err != nil {
		diags.Append(diagnostic.Failure("Could not read webhook "+string(webhook.ID), err))
		return
	}

	if owner := inv.OwnerAfterRead(ctx, webhook.Owner); owner != webhook.Owner || webhook.CreatedAt.IsZero() {
		webhook.Owner = owner
		webhook.CreatedAt = live.CreatedAt
		providerdata.SavedWebhook.Set(ctx, resp.Private, webhook, diags)
	}
	state = rotation.Observe(state, newReport(live, inv.API.Now()))
	rotationNotes.Set(ctx, resp.Private, state.Notes, diags)
	if refreshed := saved.showing(state); refreshed != saved.outputs { // the response starts as the saved state, and converting is slow
		saved.outputs = refreshed
		diags.Append(resp.State.Set(ctx, saved)...)
	}
}
