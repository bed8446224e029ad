package webhook

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
)

func (r *webhookResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	wanted := argument.ImportID(ctx, req, "id", diags)
	inv := r.Provider.Inventory(diags)
	if diags.HasError() {
		return
	}
	inv.StartIdentifying(ctx)
	webhook, err := inv.Find(ctx, wanted)
	if err != nil {
		diags.Append(diagnostic.Failure("Could not import the webhook", err))
		return
	}
	state := newImportedModel(webhook)
	diags.Append(resp.State.Set(ctx, state)...)
	diags.Append(resp.Identity.Set(ctx, identityModel{state.ID})...)
	r.Provider.Plan.ImportWarning.Do(func() {
		diags.AddWarning("An imported webhook has no secret in state",
			"Each imported webhook keeps signing with the secret that it has, but its secret attribute is null. "+howToGetASecret+
				" A rotation that is imported too, and given existing_secret_wo, keeps the secret that you hold.")
	})
}
