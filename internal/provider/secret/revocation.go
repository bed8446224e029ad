package secret

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// revocationResource is a resource because Terraform never retries an action that failed.
type revocationResource struct{ providerdata.ForResource }

// NewRevocation returns sursa_webhook_secret_revocation.
func NewRevocation() resource.Resource { return &revocationResource{} }

func (*revocationResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "sursa_webhook_secret_revocation"
}

func (*revocationResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "Ends the overlap of one rotation, so that the previous secret stops working. With `depends_on` on a `sursa_webhook_secret_confirmation`, " +
		"it does so only once the receiver has the new one. A plan that creates it revokes, with no further warning. It refuses if Sursa reports a later rotation. Destroying it calls nothing."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"webhook_id": replacingArgument("The webhook's id. A change revokes again.", argument.ID),
		"rotated_at": replacingArgument("The `rotated_at` of the `sursa_webhook_secret_rotation`. A change revokes again.", argument.Time),
		"webhook_created_at": output("When the webhook was registered, as the plan saw it. If a saved plan is applied where " +
			"the id belongs to another webhook, this differs, and the apply stops. Null if the same apply created the webhook."),
	}
}

func replacingArgument(description string, check validator.String) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: description,
		Required:            true,
		Validators:          []validator.String{check},
		PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

type revocationModel struct {
	WebhookID        types.String `tfsdk:"webhook_id"`
	RotatedAt        types.String `tfsdk:"rotated_at"`
	WebhookCreatedAt types.String `tfsdk:"webhook_created_at"`
}

// ModifyPlan ties a saved plan to its webhook. An apply plans again, and Terraform stops it if a known value differs.
func (r *revocationResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if !req.State.Raw.IsNull() {
		return
	}
	var plan revocationModel
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	switch live, found := lookUpInPlan(ctx, r.Provider, argument.ID.Value(plan.WebhookID), diags); found {
	case alreadyThere:
		plan.WebhookCreatedAt = attribute.Time(live.CreatedAt)
		if !live.RotatedAt.Present && !diags.HasError() {
			diags.AddWarning("This plan may revoke the secret that receivers hold", "Sursa reports no rotations, so the apply cannot notice "+
				"one that was made elsewhere. If anyone may have rotated webhook "+string(live.ID)+", change a trigger of its rotation first.")
		}
	case createdInThisRun:
		plan.WebhookCreatedAt = types.StringNull()
	}
	diags.Append(resp.Plan.Set(ctx, plan)...)
}

func (r *revocationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan revocationModel
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	inv := r.Provider.Inventory(diags)
	if diags.HasError() {
		return
	}
	revoke(ctx, inv, argument.ID.Value(plan.WebhookID), argument.Time.Value(plan.RotatedAt), diags)
	if !diags.HasError() {
		resp.State.Raw = req.Plan.Raw
	}
}

// Read calls nothing: a revocation cannot be undone.
func (*revocationResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

// Update is never planned, since every argument forces replacement.
func (*revocationResource) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {
}

func (*revocationResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {
}

// overlapOf is the precondition that the open overlap is that of the rotation at the given time.
func overlapOf(ctx context.Context, inv *inventory.Inventory, id sursa.ID, rotatedAt time.Time) *inventory.Precondition {
	return inv.Provided(inventory.JustWritten(id), func(live sursa.Webhook) error {
		decision := rotation.DecideRevocation(rotatedAt, newReport(live, inv.API.Latest()))
		logDecision(ctx, "Decided on a step", id, decision)
		switch decision.Reason {
		case rotation.RotatedLater:
			return fmt.Errorf("nothing was revoked, since Sursa reports a later rotation, at %s. Revoking now could end the secret that the receivers hold.\n\n"+
				"Plan and apply again: the rotation resource then gets a current secret first. If you wrote rotated_at by hand, update or remove it",
				live.RotatedAt.Value.UTC().Format(time.RFC3339Nano))
		case rotation.RotationInFuture:
			return errors.New("the time in rotated_at is in the future, so nothing was revoked. It schedules nothing: give the rotation's own rotated_at")
		}
		return nil
	})
}

func revoke(ctx context.Context, inv *inventory.Inventory, id sursa.ID, rotatedAt time.Time, diags *diag.Diagnostics) {
	ctx = providerdata.ForWebhook(ctx, id)
	if err := inv.Revoke(ctx, id, overlapOf(ctx, inv, id, rotatedAt)); err != nil {
		diags.Append(revocationFailure(id, err))
		return
	}
	// The rotation resource cannot know of this write, so its next refresh would not wait for it.
	_, _ = inv.Fresh(ctx, inventory.JustWritten(id), func(read sursa.Webhook) bool {
		isFromBeforeRotation := read.RotatedAt.Present && duration.IsLater(rotatedAt, read.SecretSince())
		return !read.PreviousExpiresAt.Set && !isFromBeforeRotation
	})
}

func revocationFailure(id sursa.ID, err error) diag.Diagnostic {
	return diagnostic.LookupFailure("Could not revoke the previous secret of webhook "+string(id), err, "webhook_id")
}
