package secret

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/private"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (r *rotationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var saved rotationModel
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &saved)...)
	diags.Append(resp.Identity.Set(ctx, saved.identity())...)
	inv := r.Provider.RefreshInventory(diags)
	if inv == nil || diags.HasError() {
		return
	}
	refreshed, err := refresh(ctx, inv, saved, resp.Private, diags)
	switch {
	case errors.Is(err, inventory.ErrDeleted):
		resp.State.RemoveResource(ctx)
	case err != nil:
		diags.Append(diagnostic.Failure("Could not read webhook "+string(saved.webhookID()), err))
	case refreshed != saved.outputs: // the response starts as the saved state, and converting is slow
		saved.outputs = refreshed
		diags.Append(resp.State.Set(ctx, saved)...)
	}
}

func refresh(ctx context.Context, inv *inventory.Inventory, saved rotationModel, notes private.State, diags *diag.Diagnostics) (outputs, error) {
	state, webhook := saved.state(ctx, notes, diags), saved.savedWebhook(ctx, notes, diags)
	hasCaughtUp := func(live sursa.Webhook) bool { return newReport(live, inv.API.Now()).Shows(state) }
	live, err := inv.Cached(ctx, webhook, hasCaughtUp)
	if err != nil {
		return outputs{}, err
	}
	if owner := inv.OwnerAfterRead(ctx, webhook.Owner); owner != webhook.Owner || webhook.CreatedAt.IsZero() {
		webhook.Owner, webhook.CreatedAt = owner, live.CreatedAt
		private.SavedWebhook.Set(ctx, notes, webhook, diags)
	}
	state = rotation.Observe(state, newReport(live, inv.API.Now()))
	rotationNotes.Set(ctx, notes, state.Notes, diags)
	return saved.showing(state), nil
}
