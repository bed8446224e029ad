// Package secret is the rotation, confirmation and revocation resources, and the ephemeral resource that opens an encrypted secret.
// What happens to a secret is decided in package rotation; this package carries it out.
package secret

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

type rotationResource struct{ providerdata.ForResource }

var (
	_ resource.ResourceWithIdentity    = (*rotationResource)(nil)
	_ resource.ResourceWithImportState = (*rotationResource)(nil)
	_ resource.ResourceWithModifyPlan  = (*rotationResource)(nil)
)

// NewRotation returns sursa_webhook_secret_rotation.
func NewRotation() resource.Resource { return &rotationResource{} }

func existingSecretIn(ctx context.Context, config tfsdk.Config, diags *diag.Diagnostics) types.String {
	var secret types.String
	diags.Append(config.GetAttribute(ctx, path.Root("existing_secret_wo"), &secret)...)
	return secret
}

func (r *rotationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	apply := &rotationApply{diags: diags, inv: r.Provider.Inventory(diags)}
	diags.Append(req.Plan.Get(ctx, &apply.plan)...)
	if diags.HasError() {
		return
	}
	apply.run(ctx)
	if !diags.HasError() {
		apply.save(ctx, &resp.State, resp.Identity, resp.Private)
	}
}

// Update leaves the attributes as they were when it fails, old trigger included, so the next apply tries again.
func (r *rotationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var saved rotationModel
	diags := &resp.Diagnostics
	apply := &rotationApply{diags: diags, inv: r.Provider.Inventory(diags), existingSecret: existingSecretIn(ctx, req.Config, diags)}
	diags.Append(req.Plan.Get(ctx, &apply.plan)...)
	diags.Append(req.State.Get(ctx, &saved)...)
	diags.Append(resp.Identity.Set(ctx, saved.identity())...)
	apply.saved = saved.outputs
	apply.state = saved.state(ctx, req.Private, diags)
	webhook := saved.savedWebhook(ctx, req.Private, diags)
	apply.webhook = webhook
	if diags.HasError() {
		return
	}
	apply.run(ctx)
	if diags.HasError() {
		apply.saveFailure(ctx, resp.Private, webhook)
		return
	}
	apply.save(ctx, &resp.State, resp.Identity, resp.Private)
}

// Delete changes nothing at Sursa, since the webhook must keep a secret. But with another organisation's
// key the webhook's own deletion will fail, and its secret must not have left state by then.
func (r *rotationResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var saved rotationModel
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &saved)...)
	webhook := saved.savedWebhook(ctx, req.Private, diags)
	inv := r.Provider.Inventory(diags)
	if diags.HasError() {
		return
	}
	if err := inv.ConfirmOwner(ctx, webhook); err != nil && !errors.Is(err, inventory.ErrDeleted) {
		diags.Append(diagnostic.Failure("Could not destroy the rotation of webhook "+string(webhook.ID), err))
	}
}

func (r *rotationResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags := &resp.Diagnostics
	live := r.Provider.FindImported(ctx, req, "webhook_id", diags)
	if diags.HasError() {
		return
	}
	imported := rotationModel{
		WebhookID:     types.StringValue(string(live.ID)),
		Triggers:      types.MapNull(types.StringType),
		OverlapHours:  types.Float64Value(sursa.DefaultOverlapHours),
		AgeRecipients: types.SetNull(types.StringType),
		outputs:       outputs{EncryptedSecret: noEncryptedSecretYet}.showing(rotation.Import(newReport(live, time.Time{}))),
	}
	diags.Append(resp.State.Set(ctx, imported)...)
	diags.Append(resp.Identity.Set(ctx, imported.identity())...)
}
