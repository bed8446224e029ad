package secret

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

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
	client := r.Provider.RefreshClient(diags)
	if client == nil || diags.HasError() {
		return
	}
	refreshed, err := refresh(ctx, client, saved, resp.Private, diags)
	switch {
	case errors.Is(err, sursa.ErrDeleted):
		resp.State.RemoveResource(ctx)
	case err != nil:
		diags.Append(diagnostic.Failure("Could not read webhook "+string(saved.webhookID()), err))
	default:
		saved.outputs = refreshed
		diags.Append(resp.State.Set(ctx, saved)...)
	}
}

func refresh(ctx context.Context, client *sursa.Client, saved rotationModel, notes private.State, diags *diag.Diagnostics) (outputs, error) {
	state, claim := saved.state(ctx, notes, diags), saved.claim(ctx, notes, diags)
	hasCaughtUp := func(live sursa.Webhook) bool { return newReport(live, client.Now()).Shows(state) }
	live, owner, err := client.Refresh(ctx, claim, hasCaughtUp)
	if err != nil {
		return outputs{}, err
	}
	if owner != claim.Owner || claim.CreatedAt.IsZero() {
		claim.Owner, claim.CreatedAt = owner, live.CreatedAt
		private.SavedWebhook.Set(ctx, notes, claim, diags)
	}
	state = rotation.Observe(state, newReport(live, client.Now()))
	rotationNotes.Set(ctx, notes, state.Notes, diags)
	return saved.showing(state), nil
}
