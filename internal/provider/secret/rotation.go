// Package secret is the rotation and revocation resources, and the ephemeral resource that opens an encrypted secret.
package secret

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

type rotationResource struct{ connection *providerdata.Data }

var _ resource.ResourceWithModifyPlan = rotationResource{}

// NewRotation returns sursa_webhook_secret_rotation.
func NewRotation(connection *providerdata.Data) resource.Resource {
	return rotationResource{connection}
}

func (r rotationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	var plan rotation
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	client := r.connection.Client(diags)
	if diags.HasError() {
		return
	}
	err := plan.renew(rotation{}, func() (sursa.Rotation, error) {
		return client.RotateSecret(ctx, plan.webhookID(), plan.overlapHours(), "")
	})
	if err != nil {
		diags.Append(rotationFailure(plan, err))
		return
	}
	diags.Append(resp.State.Set(ctx, plan)...)
}

func (r rotationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var state rotation
	diags := &resp.Diagnostics
	diags.Append(req.State.Get(ctx, &state)...)
	client := r.connection.RefreshClient(diags)
	if client == nil || diags.HasError() {
		return
	}
	switch webhook, err := client.SharedWebhook(ctx, state.webhookID()); {
	case errors.Is(err, sursa.ErrGone):
		resp.State.RemoveResource(ctx)
	case err != nil:
		diags.Append(diagnostic.Failure("Could not read webhook "+string(state.webhookID()), err))
	default:
		state.observe(webhook.RotationTimes, unanswered.Get(ctx, req.Private, diags).exists(), client.Now())
		diags.Append(resp.State.Set(ctx, state)...)
	}
}

// Update leaves the state as it was when it fails, old trigger included, so the next apply tries again.
func (r rotationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	var plan, state rotation
	diags := &resp.Diagnostics
	diags.Append(req.Plan.Get(ctx, &plan)...)
	diags.Append(req.State.Get(ctx, &state)...)
	pending := unanswered.Get(ctx, req.Private, diags)
	client := r.connection.Client(diags)
	if diags.HasError() {
		return
	}
	// This also tells the client Sursa's time, which the decision may need.
	live, err := client.SharedWebhook(ctx, state.webhookID())
	if err != nil {
		diags.Append(diagnostic.Failure("Could not read webhook "+string(state.webhookID()), err))
		return
	}

	if decide(plan, state, client.Now()) == mustRotate {
		plan.rotateAgain(ctx, client, state, live, &pending, diags)
		unanswered.Set(ctx, resp.Private, pending, diags)
	} else {
		if plan.revokes(state) {
			revoke(ctx, client, state.webhookID(), state.rotatedAt(), diags)
		}
		plan.keepSecret(state)
	}
	if !diags.HasError() {
		diags.Append(resp.State.Set(ctx, plan)...)
	}
}

// rotateAgain replaces the secret in state, unless someone else has rotated since the plan.
func (r *rotation) rotateAgain(ctx context.Context, client *sursa.Client, state rotation, live sursa.Webhook, pending *attempt, diags *diag.Diagnostics) {
	foreseen := state.isSuperseded() || pending.exists()
	state.observe(live.RotationTimes, pending.exists(), client.Now())
	if state.isSuperseded() && !foreseen {
		diags.AddError("The secret of webhook "+string(state.webhookID())+" was rotated elsewhere since the plan",
			"Rotating again could end the secret that the receivers hold, which the plan did not show, so nothing was rotated. "+
				"Plan and apply again, with refresh on.")
		return
	}
	err := r.renew(state, func() (sursa.Rotation, error) { return pending.collectOrRotate(ctx, client, *r, state, live) })
	if err != nil {
		diags.Append(rotationFailure(*r, err))
	}
}

// Delete calls nothing: the webhook must keep a secret.
func (rotationResource) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

// renew fills in the outputs from a new secret. The envelope is made first, so that bad recipients cannot cost one.
func (r *rotation) renew(state rotation, obtain func() (sursa.Rotation, error)) error {
	seal, err := newEnvelope(recipientKeys(r.AgeRecipients))
	if err != nil {
		return err
	}
	issued, err := obtain()
	if err != nil {
		return err
	}
	r.outputs = outputs{
		// The time keeps the version growing when the resource is replaced.
		Version:           types.Int64Value(max(state.Version.ValueInt64()+1, issued.RotatedAt.UnixMicro())),
		RotatedAt:         attribute.Time(issued.RotatedAt),
		NextRotationAt:    attribute.Time(r.dueAt(issued.RotatedAt)),
		PreviousExpiresAt: attribute.Time(issued.PreviousExpiresAt),
		Status:            types.StringValue(statusCurrent),
	}
	if seal != nil {
		r.EncryptedSecret = types.StringValue(seal(issued.Secret))
		return nil
	}
	r.Secret = types.StringValue(issued.Secret)
	if r.hasOpenOverlap() && !state.isSuperseded() {
		r.PreviousSecret = state.Secret
	}
	return nil
}

func rotationFailure(plan rotation, err error) diag.Diagnostic {
	failure := diagnostic.LookupFailure("Could not rotate the secret of webhook "+string(plan.webhookID()), err, "webhook_id")
	if !errors.Is(err, sursa.ErrInDoubt) {
		return failure
	}
	return diag.NewErrorDiagnostic(failure.Summary(), failure.Detail()+
		"\n\nApply again soon. If the rotation did take effect, the receivers' secret lasts only until the overlap ends.")
}
