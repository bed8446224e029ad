package webhook

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// secretIssuedAt dates the stored secret, since create may have had to rotate to get it. That rotation does not supersede it.
const secretIssuedAt providerdata.PrivateKey[time.Time] = "secret_rotated_at"

// noteIfSuperseded tells the plan, and leaves the secret in state: a null would be written to the receiver's store.
func (r *webhookResource) noteIfSuperseded(ctx context.Context, state resourceModel, live sursa.Webhook, notes providerdata.PrivateState, diags *diag.Diagnostics) {
	if !state.Secret.IsNull() && live.RotatedAfter(live.CreatedAt) && live.RotatedAfter(secretIssuedAt.Get(ctx, notes, diags)) {
		r.Provider.Plan.NoteSuperseded(state.Secret.ValueString())
	}
}

func plannedSecret(secret types.String, storeSecret types.Bool) types.String {
	if secret.IsNull() || storeSecret.ValueBool() {
		return secret
	}
	if storeSecret.IsUnknown() {
		return types.StringUnknown()
	}
	return types.StringNull()
}

func (r *webhookResource) warnOfSecret(ctx context.Context, plan, state resourceModel, notes providerdata.PrivateState, diags *diag.Diagnostics) {
	isDropped := plan.Secret.IsNull() && !state.Secret.IsNull()
	if inv := r.Provider.OptionalInventory(); isDropped && inv != nil {
		// An apply plans again without a refresh. The update needs this read too, and reports any trouble with it.
		live, _ := inv.Cached(ctx, inventory.SavedWebhook{ID: state.id()}, inventory.AnyVersion)
		r.noteIfSuperseded(ctx, state, live, notes, diags)
	}
	isSuperseded := r.Provider.Plan.IsSuperseded(state.Secret.ValueString())
	if isSuperseded && !isDropped {
		diags.AddWarning("A webhook stores a secret that Sursa has replaced", fmt.Sprintf(
			"Webhook %s has been rotated, so the secret attribute of its sursa_webhook stops signing when the overlap ends, or has stopped. "+
				"It is still in state, in plaintext.\n\n"+
				"Give receivers the secret of a sursa_webhook_secret_rotation, adding one if the webhook has none. Then set store_secret = false.", state.name()))
	}
	if isDropped && !isSuperseded {
		diags.AddWarning("This plan removes a webhook's secret from state",
			"store_secret is false, so the secret of webhook "+state.name()+" is dropped. "+howToGetASecret)
	}
}
