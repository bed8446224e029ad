package webhook

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const howToGetASecret = "Sursa shows a secret only once. To get a new one, add a sursa_webhook_secret_rotation for this webhook " +
	"and use its secret. The old one stays valid during the overlap."

type webhookResource struct{ providerdata.ForResource }

var (
	_ resource.ResourceWithIdentity    = (*webhookResource)(nil)
	_ resource.ResourceWithImportState = (*webhookResource)(nil)
	_ resource.ResourceWithModifyPlan  = (*webhookResource)(nil)
	_ resource.ResourceWithMoveState   = (*webhookResource)(nil)
)

// NewResource returns sursa_webhook.
func NewResource() resource.Resource { return &webhookResource{} }

func (r *webhookResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan resourceModel
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	inv := r.Provider.Inventory(diags)
	if diags.HasError() {
		return
	}
	made, owner := register(ctx, inv, plan, diags)
	if diags.HasError() {
		return
	}

	// An error from here on would taint the webhook, and the next apply would destroy it.
	reported := newReportedModel(made.Webhook)
	plan.ID = reported.ID
	plan.Status = reported.Status
	plan.CreatedAt = reported.CreatedAt
	plan.Secret = types.StringNull()
	if plan.StoreSecret.ValueBool() && made.Secret != "" {
		plan.Secret = types.StringValue(made.Secret)
	}
	diags.Append(resp.State.Set(ctx, plan)...)
	diags.Append(resp.Identity.Set(ctx, identityModel{plan.ID})...)
	secretIssuedAt.Set(ctx, resp.Private, made.RotatedAt.Value, diags)
	recordOwner(ctx, resp.Private, inventory.SavedWebhook{Owner: owner, WrittenAt: inv.API.Latest()}, diags)

	ignored, respelled := sursa.CompareEcho(sursa.Settings{}, plan.settings(), made.Settings, plan.settings().Differences(made.Settings))
	serverSpelling.Set(ctx, resp.Private, spelling{}.with(made.Settings, respelled), diags)
	warnOfRespelling(plan.name(), made.Settings, respelled, diags)
	if len(ignored) > 0 {
		diags.AddWarning("Sursa ignored a setting of a new webhook", ignoredDetail(plan.name(), made.Settings, ignored))
	}
	if r.Provider.Plan.NoteCreated(plan.settings().URL) {
		diags.Append(replaced(plan))
	}
	if made.Problem != nil {
		detail := diagnostic.Sentence(made.Problem.Error())
		if made.Secret == "" {
			detail += "\n\nIts secret never arrived. " + howToGetASecret
		}
		diags.AddWarning("Webhook "+plan.name()+" was created and saved, but has a problem", detail)
	}
}

// Update saves the planned status, not Sursa's: that may have moved since the plan.
func (r *webhookResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state resourceModel
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	diags.Append(req.State.Get(ctx, &state)...)
	diags.Append(resp.Identity.Set(ctx, identityModel{state.ID})...)
	saved := state.savedWebhook(providerdata.SavedWebhook.Get(ctx, req.Private, diags))
	spelt := serverSpelling.Get(ctx, req.Private, diags)
	inv := r.Provider.Inventory(diags)
	if diags.HasError() {
		return
	}
	ctx = providerdata.ForWebhook(ctx, state.id())
	summary := "Could not update webhook " + state.name()
	if _, err := inv.Cached(ctx, saved, inventory.AnyVersion); err != nil { // so that the write reaches the right webhook
		diags.Append(diagnostic.Failure(summary, err))
		return
	}
	changed := state.settings().Differences(plan.settings())
	before := spelt.of(state.settings())
	stored, err := inv.Update(ctx, state.id(), before, before.With(plan.settings(), changed...))
	if err != nil {
		diags.Append(diagnostic.Failure(summary, err, quotableAttributes...))
		return
	}

	ignored, respelled := sursa.CompareEcho(before, plan.settings(), stored, changed)
	serverSpelling.Set(ctx, resp.Private, spelt.without(changed).with(stored, respelled), diags)
	warnOfRespelling(plan.name(), stored, respelled, diags)
	if len(ignored) > 0 {
		diags.AddError(summary, ignoredDetail(state.name(), stored, ignored))
		plan.set(stored, ignored...)
		plan.Status = state.Status
	}
	// After the update, so that the queued events go to a corrected URL.
	if !plan.Status.Equal(state.Status) && !resume(ctx, inv, plan, diags) {
		plan.Status = state.Status
	}
	saved.WrittenAt = inv.API.Latest()
	saved.Owner = inv.OwnerForWrite(ctx, saved.Owner)
	recordOwner(ctx, resp.Private, saved, diags)
	diags.Append(resp.State.Set(ctx, plan)...)
}

// resume returns false if the next apply should try again.
func resume(ctx context.Context, inv *inventory.Inventory, plan resourceModel, diags *diag.Diagnostics) bool {
	_, err := inv.ResumeIfPaused(ctx, plan.id())
	if errors.Is(err, inventory.ErrDisabled) {
		diags.AddWarning("Webhook "+plan.name()+" was not resumed", diagnostic.Sentence(err.Error()))
		return true
	}
	if err != nil {
		diags.Append(diagnostic.Failure("Could not resume webhook "+plan.name(), err))
	}
	return err == nil
}

func (r *webhookResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state resourceModel
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	saved := state.savedWebhook(providerdata.SavedWebhook.Get(ctx, req.Private, diags))
	inv := r.Provider.Inventory(diags)
	if diags.HasError() {
		return
	}
	ctx = providerdata.ForWebhook(ctx, state.id())
	summary := "Could not delete webhook " + state.name()
	err := inv.ConfirmOwner(ctx, saved)
	if errors.Is(err, inventory.ErrDeleted) {
		return
	}
	if err != nil {
		diags.Append(diagnostic.Failure(summary, err))
		return
	}
	losses := countLosses(ctx, inv, state)
	if err := inv.Delete(ctx, state.id()); err != nil {
		diags.Append(diagnostic.Failure(summary, err))
		return
	}
	diags.Append(losses...)
	if r.Provider.Plan.NoteDeleted(state.settings().URL) {
		diags.Append(replaced(state))
	}
}
