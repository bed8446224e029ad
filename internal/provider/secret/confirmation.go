package secret

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
)

// confirmationResource saves nothing when it fails, so that every later apply asks again.
type confirmationResource struct{ providerdata.ForResource }

var (
	_ resource.ResourceWithModifyPlan     = (*confirmationResource)(nil)
	_ resource.ResourceWithValidateConfig = (*confirmationResource)(nil)
)

// NewConfirmation returns sursa_webhook_secret_confirmation.
func NewConfirmation() resource.Resource { return &confirmationResource{} }

// ModifyPlan leaves confirmed_at unknown only if the apply has to ask.
func (r *confirmationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() || req.Plan.Raw.Equal(req.State.Raw) {
		return
	}
	var config, saved confirmationModel
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &config)...)
	r.refuseAPIKey(config, diags)
	if req.State.Raw.IsNull() {
		return
	}
	diags.Append(req.State.Get(ctx, &saved)...)
	if config.asksTheSameAs(saved) {
		diags.Append(resp.Plan.SetAttribute(ctx, confirmedAt, saved.ConfirmedAt)...)
	}
}

var confirmedAt = path.Root("confirmed_at")

func (r *confirmationResource) refuseAPIKey(config confirmationModel, diags *diag.Diagnostics) {
	posted := []string{config.URL.ValueString()}
	for _, header := range config.headers(diags) {
		posted = append(posted, header.Value)
	}
	if slices.ContainsFunc(posted, r.Provider.HoldsAPIKey) {
		diags.AddError("The API key must never go to a receiver", "Take it out of url and headers.")
	}
}

func (r *confirmationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.apply(ctx, req.Config, req.Plan, &resp.State, &resp.Diagnostics)
}

func (r *confirmationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	r.apply(ctx, req.Config, req.Plan, &resp.State, &resp.Diagnostics)
}

// Read calls nothing: a confirmation is a fact about the past.
func (*confirmationResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (*confirmationResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
}

func (r *confirmationResource) apply(ctx context.Context, given tfsdk.Config, planned tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	var config, plan confirmationModel
	diags.Append(given.Get(ctx, &config)...)
	diags.Append(planned.Get(ctx, &plan)...)
	if !diags.HasError() && plan.ConfirmedAt.IsUnknown() {
		plan.ConfirmedAt = r.confirm(ctx, config, diags)
	}
	if !diags.HasError() {
		diags.Append(state.Set(ctx, plan)...)
	}
}

// confirm returns the value for confirmed_at, or adds an error.
func (r *confirmationResource) confirm(ctx context.Context, config confirmationModel, diags *diag.Diagnostics) types.String {
	inv := r.Provider.Inventory(diags)
	if diags.HasError() {
		return types.StringNull()
	}
	id := argument.ID.Value(config.WebhookID)
	ctx = providerdata.ForWebhook(ctx, id)
	summary := "Could not confirm the secret of webhook " + string(id)

	posting := r.Provider.Posting()
	posting.Secrets = []string{cmp.Or(realSecret.Value(config.Secret), realSecret.Value(config.WriteOnlySecret))}
	posting.Headers = config.headers(diags)
	webhook, err := inv.AsWritten(ctx, id)
	if err == nil {
		posting.URL, err = receiver.TargetOf(webhook, receiverURL.Value(config.URL))
	}
	if err != nil {
		diags.Append(diagnostic.LookupFailure(summary, err, "webhook_id"))
		return types.StringNull()
	}

	wait := cmp.Or(argument.Duration.Value(config.Timeout), receiver.DefaultWait)
	found, err := receiver.Confirm(ctx, posting, wait, func(soFar receiver.Confirmation) {
		tflog.Info(ctx, "Waiting for the receiver", map[string]any{"step": "confirm", "reason": soFar.String()})
	})
	if ctx.Err() != nil {
		diags.AddError(summary, "The apply was interrupted. Apply again before the overlap ends, so that the receiver is asked again.")
		return types.StringNull()
	}
	if err != nil {
		diags.Append(diagnostic.Failure(summary, err))
		return types.StringNull()
	}
	tflog.Info(ctx, "Asked the receiver", map[string]any{"step": "confirm", "reason": found.String()})
	if found.Outcome != receiver.Confirmed {
		// The wait may have been long, and the overlap is what says how urgent this is.
		live, _ := inv.Fresh(ctx, inventory.JustWritten(id), inventory.AnyVersion) // without a read, the error says that its end is unknown
		diags.Append(unconfirmed(id, posting.URL, found, live))
		return types.StringNull()
	}
	return attribute.Time(inv.API.Now().Truncate(time.Second))
}
