// Package webhook is the sursa_webhook resource, its list resource and its data sources.
package webhook

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/private"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// secretRotatedAt is set when create had to get its secret from a rotation, which then does not outdate it.
const secretRotatedAt private.Key[time.Time] = "secret_rotated_at"

const howToGetASecret = "Sursa shows a secret only once. To get a new one, add a sursa_webhook_secret_rotation for this webhook " +
	"and use its secret. The old one stays valid during the overlap."

type webhookResource struct {
	connection *providerdata.Data
	guard      duplicateGuard
}

var (
	_ resource.ResourceWithIdentity    = (*webhookResource)(nil)
	_ resource.ResourceWithImportState = (*webhookResource)(nil)
	_ resource.ResourceWithModifyPlan  = (*webhookResource)(nil)
)

// NewResource returns sursa_webhook.
func NewResource(connection *providerdata.Data) resource.Resource {
	return &webhookResource{connection: connection}
}

func (*webhookResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	var plan, state model
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	if !req.State.Raw.IsNull() {
		diags.Append(req.State.Get(ctx, &state)...)
		plan.keepSpelling(state.facts)
		plan.ID, plan.CreatedAt, plan.Secret = state.ID, state.CreatedAt, state.Secret
		plan.Status = plannedStatus(state.Status, plan.ResumeWhenPaused)
	}
	switch {
	case plan.Secret.IsNull() || plan.StoreSecret.ValueBool():
	case plan.StoreSecret.IsUnknown():
		plan.Secret = types.StringUnknown()
	default:
		plan.Secret = types.StringNull()
		if !state.Secret.IsNull() {
			diags.AddWarning("This plan removes a webhook's secret from state",
				"store_secret is false, so the secret of webhook "+state.name()+" is dropped. "+howToGetASecret)
		}
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

func plannedStatus(status types.String, resumeWhenPaused types.Bool) types.String {
	switch {
	case status.ValueString() != sursa.StatusPaused:
	case resumeWhenPaused.IsUnknown():
		return types.StringUnknown()
	case resumeWhenPaused.ValueBool():
		return types.StringValue(sursa.StatusActive)
	}
	return status
}

func (r *webhookResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan model
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	client := r.connection.Client(diags)
	if diags.HasError() {
		return
	}
	if !plan.AllowDuplicate.ValueBool() {
		defer r.guard.lock(plan.settings())()
		if diags.Append(refuseDuplicates(ctx, client, plan.facts)...); diags.HasError() {
			return
		}
	}
	made, err := client.CreateWebhook(ctx, plan.settings())
	if err != nil {
		diags.Append(diagnostic.Failure("Could not create the webhook "+plan.name(), err, plan.blamable()...))
		return
	}

	// An error from here on would taint the webhook, and the next apply would destroy it.
	told := factsOf(made.Webhook)
	plan.ID, plan.Status, plan.CreatedAt, plan.Secret = told.ID, told.Status, told.CreatedAt, types.StringNull()
	if plan.StoreSecret.ValueBool() && made.Secret != "" {
		plan.Secret = types.StringValue(made.Secret)
	}
	diags.Append(resp.State.Set(ctx, plan)...)
	diags.Append(resp.Identity.Set(ctx, identity{plan.ID})...)
	secretRotatedAt.Set(ctx, resp.Private, made.RotatedAt.Value, diags)
	if made.Trouble != nil {
		detail := diagnostic.Sentence(made.Trouble.Error())
		if made.Secret == "" {
			detail += "\n\nIts secret never arrived. " + howToGetASecret
		}
		diags.AddWarning("Webhook "+plan.name()+" was created and saved, but not all went well", detail)
	}
}

func (r *webhookResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state model
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	diags.Append(resp.Identity.Set(ctx, identity{state.ID})...)
	client := r.connection.RefreshClient(diags)
	if client == nil || diags.HasError() {
		return
	}
	webhook, err := client.SharedWebhook(ctx, state.id())
	if errors.Is(err, sursa.ErrGone) {
		resp.State.RemoveResource(ctx)
		return
	} else if err != nil {
		diags.Append(diagnostic.Failure("Could not read webhook "+state.name(), err))
		return
	}

	prior := state.facts
	state.facts = factsOf(webhook)
	state.ID = prior.ID
	state.keepSpelling(prior)
	keepIfSame(&state.Description, prior.Description, strings.TrimSpace)
	if webhook.RotatedAfter(secretRotatedAt.Get(ctx, req.Private, diags)) {
		state.Secret = types.StringNull()
	}
	warnOfStatus(state, diags)
	diags.Append(resp.State.Set(ctx, state)...)
}

func warnOfStatus(state model, diags *diag.Diagnostics) {
	switch status := state.Status.ValueString(); {
	case status == sursa.StatusPaused && !state.ResumeWhenPaused.ValueBool():
		diags.AddWarning("Webhook "+state.name()+" is paused",
			"Sursa pauses a webhook after ten failed attempts in a row, and queues its events meanwhile. "+
				"Once the receiver works, apply with resume_when_paused = true, or invoke the sursa_webhook_resume action.")
	case status == sursa.StatusDisabled:
		diags.AddWarning("Webhook "+state.name()+" is disabled",
			"Sursa disables a webhook whose receiver answers 410, and delivers nothing more to it. "+
				"Remove it from the configuration, or fix the receiver and apply with -replace, which gives it a new id and secret.")
	}
}

// Update saves the planned values, not Sursa's reply: the status may have moved since the plan.
func (r *webhookResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state model
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	diags.Append(req.State.Get(ctx, &state)...)
	diags.Append(resp.Identity.Set(ctx, identity{state.ID})...)
	client := r.connection.Client(diags)
	if diags.HasError() {
		return
	}
	if err := client.UpdateWebhook(ctx, state.id(), state.settings(), plan.settings()); err != nil {
		diags.Append(diagnostic.Failure("Could not update webhook "+state.name(), err, plan.blamable()...))
		return
	}
	// After the update, so that the queued events go to a corrected URL.
	if !plan.Status.Equal(state.Status) {
		if _, err := client.ResumeIfPaused(ctx, state.id()); errors.Is(err, sursa.ErrDisabled) {
			diags.AddWarning("Webhook "+plan.name()+" was not resumed", diagnostic.Sentence(err.Error()))
		} else if err != nil {
			diags.Append(diagnostic.Failure("Could not resume webhook "+plan.name(), err))
			plan.Status = state.Status
		}
	}
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r *webhookResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	var state model
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	client := r.connection.Client(diags)
	if diags.HasError() {
		return
	}
	if err := client.DeleteWebhook(ctx, state.id()); err != nil {
		diags.Append(diagnostic.Failure("Could not delete webhook "+state.name(), err))
	}
}
