package secret

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	rotationNotes providerdata.PrivateKey[rotation.Notes]   = "rotation_notes"
	failedAttempt providerdata.PrivateKey[rotation.Attempt] = "unanswered_rotation"
)

type rotationModel struct {
	WebhookID      types.String  `tfsdk:"webhook_id"`
	Triggers       types.Map     `tfsdk:"triggers"`
	RotateAfter    types.String  `tfsdk:"rotate_after"`
	OverlapHours   types.Float64 `tfsdk:"overlap_hours"`
	AgeRecipients  types.Set     `tfsdk:"age_recipients"`
	ExistingSecret types.String  `tfsdk:"existing_secret_wo"` // null everywhere but in the configuration
	ExpectedSince  types.String  `tfsdk:"expected_secret_issued_at"`
	CutsOverlap    types.Bool    `tfsdk:"cuts_overlap_short"`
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

type identityModel struct {
	WebhookID types.String `tfsdk:"webhook_id"`
}

func (m rotationModel) webhookID() sursa.ID { return argument.ID.Value(m.WebhookID) }

func (m rotationModel) identity() identityModel {
	return identityModel{types.StringValue(string(m.webhookID()))}
}

func (m rotationModel) triggers() map[string]string {
	triggers := map[string]string{}
	for name, value := range m.Triggers.Elements() {
		if !value.IsNull() {
			triggers[name] = value.(types.String).ValueString()
		}
	}
	return triggers
}

// config reads a planned model, with the write-only argument from the configuration.
func (m rotationModel) config(existingSecret types.String) rotation.Config {
	anyUnknown := func(collection attr.Value, elements []attr.Value) bool {
		return collection.IsUnknown() || slices.ContainsFunc(elements, attr.Value.IsUnknown)
	}
	return rotation.Config{
		WebhookID:      input(string(m.webhookID()), m.WebhookID.IsUnknown()),
		Triggers:       input(m.triggers(), anyUnknown(m.Triggers, slices.Collect(maps.Values(m.Triggers.Elements())))),
		Recipients:     input(recipientKeys(m.AgeRecipients), anyUnknown(m.AgeRecipients, m.AgeRecipients.Elements())),
		Period:         input(argument.Duration.Value(m.RotateAfter), m.RotateAfter.IsUnknown()),
		OverlapHours:   input(int64(m.OverlapHours.ValueFloat64()), m.OverlapHours.IsUnknown()),
		ExistingSecret: input(secretFingerprint(existingSecret), existingSecret.IsUnknown()),
		ExpectedSince:  argument.Time.Value(m.ExpectedSince),
	}
}

func input[T any](value T, isUnknown bool) rotation.Input[T] {
	return rotation.Input[T]{Value: value, Unknown: isUnknown}
}

// state reads a saved model with its private state.
func (m rotationModel) state(ctx context.Context, notes providerdata.PrivateState, diags *diag.Diagnostics) rotation.State {
	return rotation.State{
		WebhookID:    string(m.webhookID()),
		Triggers:     m.triggers(),
		Recipients:   recipientKeys(m.AgeRecipients),
		Period:       argument.Duration.Value(m.RotateAfter),
		OverlapHours: int64(m.OverlapHours.ValueFloat64()),
		Status:       rotation.Status(m.Status.ValueString()),
		RotatedAt:    argument.Time.Value(m.RotatedAt),
		OverlapEnd:   argument.Time.Value(m.PreviousExpiresAt),
		HasPrevious:  !m.PreviousSecret.IsNull(),
		Version:      m.Version.ValueInt64(),
		Notes:        rotationNotes.Get(ctx, notes, diags),
		Failed:       failedAttempt.Get(ctx, notes, diags),
	}
}

// savedWebhook completes what private state knows of the webhook with what the attributes hold.
func (m rotationModel) savedWebhook(ctx context.Context, notes providerdata.PrivateState, diags *diag.Diagnostics) inventory.SavedWebhook {
	webhook := providerdata.SavedWebhook.Get(ctx, notes, diags)
	webhook.ID = m.webhookID()
	if webhook.WrittenAt.IsZero() {
		webhook.WrittenAt = argument.Time.Value(m.RotatedAt)
	}
	return webhook
}

// showing returns the outputs for a state. The secrets stay, unless the previous one has ended.
func (o outputs) showing(state rotation.State) outputs {
	o.Status = types.StringValue(string(state.Status))
	o.RotatedAt = attribute.Time(state.RotatedAt)
	o.NextRotationAt = attribute.Time(rotation.NextRotation(state.RotatedAt, state.Period))
	o.PreviousExpiresAt = attribute.Time(state.OverlapEnd)
	if state.Version > 0 {
		o.Version = types.Int64Value(state.Version)
	}
	if !state.HasPrevious {
		o.PreviousSecret = types.StringNull()
	}
	return o
}

// holding returns the outputs for a state with a new secret, which follows the one in these outputs.
func (o outputs) holding(secret string, seal sealer, state rotation.State) outputs {
	if seal != nil {
		return outputs{EncryptedSecret: types.StringValue(seal(secret))}.showing(state)
	}
	return outputs{Secret: types.StringValue(secret), PreviousSecret: o.Secret}.showing(state)
}

// storedSecret is what state holds of the secret, plain or encrypted.
func (o outputs) storedSecret() string {
	return o.Secret.ValueString() + o.EncryptedSecret.ValueString()
}

// awaitedOutputs are unknown, except for those that the recipients keep null.
func awaitedOutputs(recipients types.Set) outputs {
	unknown := types.StringUnknown()
	awaited := outputs{
		Secret: unknown, PreviousSecret: unknown, EncryptedSecret: unknown, Version: types.Int64Unknown(),
		RotatedAt: unknown, NextRotationAt: unknown, PreviousExpiresAt: unknown, Status: unknown,
	}
	if recipients.IsNull() {
		awaited.EncryptedSecret = types.StringNull()
	} else if !recipients.IsUnknown() {
		awaited.Secret = types.StringNull()
		awaited.PreviousSecret = types.StringNull()
	}
	return awaited
}

// newReport takes the zero time in a plan.
func newReport(live sursa.Webhook, now time.Time) rotation.Report {
	return rotation.Report{
		Now:         now,
		HasTimes:    live.RotatedAt.Present,
		WasRotated:  live.RotatedAt.Set,
		SecretSince: live.SecretSince(),
		OverlapEnd:  live.PreviousExpiresAt.Value,
	}
}
