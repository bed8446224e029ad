package webhook

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func (r *webhookResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	webhook := r.Provider.FindImported(ctx, req, "id", diags)
	if diags.HasError() {
		return
	}
	state := newImportedModel(webhook)
	diags.Append(resp.State.Set(ctx, state)...)
	diags.Append(resp.Identity.Set(ctx, identityModel{state.ID})...)
	r.Provider.Plan.ImportWarning.Do(func() {
		diags.AddWarning("An imported webhook has no secret in state",
			"Each imported webhook keeps signing with the secret that it has, but its secret attribute is null. "+
				"If this plan also adopts that secret, with existing_secret_wo, there is nothing to do.\n\n"+howToGetASecret)
	})
}
