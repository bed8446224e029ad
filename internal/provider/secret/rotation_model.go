package secret

import (
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	statusCurrent    = "current"
	statusDue        = "due"
	statusSuperseded = "superseded"
)

type rotation struct {
	WebhookID     types.String  `tfsdk:"webhook_id"`
	Triggers      types.Map     `tfsdk:"triggers"`
	RotateAfter   types.String  `tfsdk:"rotate_after"`
	OverlapHours  types.Float64 `tfsdk:"overlap_hours"`
	AgeRecipients types.Set     `tfsdk:"age_recipients"`
	outputs
}

type outputs struct {
	Secret            types.String `tfsdk:"secret"`
	PreviousSecret    types.String `tfsdk:"previous_secret"`
	EncryptedSecret   types.String `tfsdk:"encrypted_secret"`
	Version           types.Int64  `tfsdk:"version"`
	RotatedAt         types.String `tfsdk:"rotated_at"`
	NextRotationAt    types.String `tfsdk:"next_rotation_at"`
	PreviousExpiresAt types.String `tfsdk:"previous_secret_expires_at"`
	Status            types.String `tfsdk:"status"`
}

// parsed reads a value that was validated before. Null and unknown give the zero value.
func parsed[T any](parse argument.Parser[T], value types.String) T {
	result, _ := parse(value.ValueString())
	return result
}

func (r rotation) webhookID() sursa.ID     { return parsed(argument.ID, r.WebhookID) }
func (r rotation) rotatedAt() time.Time    { return parsed(argument.Time, r.RotatedAt) }
func (r rotation) lifetime() time.Duration { return parsed(argument.Duration, r.RotateAfter) }
func (r rotation) isSuperseded() bool      { return r.Status.ValueString() == statusSuperseded }
func (r rotation) hasOpenOverlap() bool    { return !r.PreviousExpiresAt.IsNull() }

func (r rotation) overlapHours() int64  { return int64(r.OverlapHours.ValueFloat64()) }
func (r rotation) wantsNoOverlap() bool { return r.OverlapHours.Equal(types.Float64Value(0)) }

// dueAt returns when a secret from the given time must be rotated, or the zero time for never.
func (r rotation) dueAt(rotatedAt time.Time) time.Time {
	if r.lifetime() == 0 {
		return time.Time{}
	}
	return rotatedAt.Add(r.lifetime())
}

func (r rotation) isDue(rotatedAt, now time.Time) bool {
	return r.lifetime() > 0 && !now.Before(r.dueAt(rotatedAt))
}

type verdict int

const (
	keep verdict = iota
	mayRotate
	mustRotate
)

// decide is the one place that says whether to rotate. Plan passes the zero time: it must not
// read the clock, or a saved plan that crosses the deadline would no longer match its apply.
func decide(plan, state rotation, now time.Time) verdict {
	triggers, recipients := plan.Triggers.Elements(), plan.AgeRecipients.Elements()
	triggersKnown := !plan.Triggers.IsUnknown() && !slices.ContainsFunc(slices.Collect(maps.Values(triggers)), attr.Value.IsUnknown)
	recipientsKnown := !plan.AgeRecipients.IsUnknown() && !slices.ContainsFunc(recipients, attr.Value.IsUnknown)
	sameSchedule := !plan.RotateAfter.IsUnknown() && plan.lifetime() == state.lifetime()

	switch {
	case state.isSuperseded(),
		triggersKnown && !maps.EqualFunc(triggers, state.Triggers.Elements(), attr.Value.Equal),
		recipientsKnown && !slices.Equal(recipientKeys(plan.AgeRecipients), recipientKeys(state.AgeRecipients)),
		sameSchedule && state.Status.ValueString() == statusDue,
		// Refresh judged by the old schedule, so a new one can only be judged at apply.
		!sameSchedule && plan.isDue(state.rotatedAt(), now):
		return mustRotate
	case !triggersKnown, !recipientsKnown, !sameSchedule && !plan.RotateAfter.IsNull() && now.IsZero():
		return mayRotate
	}
	return keep
}

// revokes tells whether going from state to this plan without a rotation ends an open overlap.
func (r rotation) revokes(state rotation) bool {
	return r.wantsNoOverlap() && !state.wantsNoOverlap() && state.hasOpenOverlap()
}

// keepSecret fills in the outputs for a change that does not rotate.
func (r *rotation) keepSecret(state rotation) {
	r.outputs = state.outputs
	r.Status, r.NextRotationAt = types.StringValue(statusCurrent), attribute.Time(r.dueAt(r.rotatedAt()))
	if r.revokes(state) {
		r.closeOverlap()
	} else if r.OverlapHours.IsUnknown() && state.hasOpenOverlap() {
		r.PreviousSecret, r.PreviousExpiresAt = types.StringUnknown(), types.StringUnknown()
	}
}

func (r *rotation) closeOverlap() {
	r.PreviousSecret, r.PreviousExpiresAt = types.StringNull(), types.StringNull()
}

// awaitSecret marks the outputs unknown, except those that the configuration keeps null.
func (r *rotation) awaitSecret() {
	unknown := types.StringUnknown()
	r.outputs = outputs{
		Secret: unknown, PreviousSecret: unknown, EncryptedSecret: unknown, Version: types.Int64Unknown(),
		RotatedAt: unknown, NextRotationAt: unknown, PreviousExpiresAt: unknown, Status: unknown,
	}
	if r.AgeRecipients.IsNull() {
		r.EncryptedSecret = types.StringNull()
	} else if !r.AgeRecipients.IsUnknown() {
		r.Secret, r.PreviousSecret = types.StringNull(), types.StringNull()
	}
}

// observe brings the status and the overlap up to date. It never drops the secret.
func (r *rotation) observe(live sursa.RotationTimes, unansweredRotation bool, now time.Time) {
	r.Status = types.StringValue(statusCurrent)
	switch {
	case live.RotatedAfter(r.rotatedAt()), unansweredRotation && !live.RotatedAt.Present:
		r.Status, r.PreviousSecret = types.StringValue(statusSuperseded), types.StringNull()
	case r.isDue(r.rotatedAt(), now):
		r.Status = types.StringValue(statusDue)
	}
	if live.PreviousExpiresAt.Present {
		r.PreviousExpiresAt = attribute.Time(live.PreviousExpiresAt.Value)
	}
	if !now.Before(parsed(argument.Time, r.PreviousExpiresAt)) {
		r.closeOverlap()
	}
}
