package inventory

import (
	"cmp"
	"context"
	"errors"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// Create registers a webhook.
func (inv *Inventory) Create(ctx context.Context, settings sursa.Settings) (sursa.Registration, error) {
	graceful, release := transport.WithGrace(ctx)
	defer release()
	made, err := inv.API.CreateWebhook(ctx, settings)
	if err != nil {
		return made, err
	}
	inv.list.noteSettings(made.Webhook, true)
	if made.Secret == "" {
		// A replay may leave the secret out. Nobody has that one, so it needs no overlap.
		rotation, err := inv.Rotate(graceful, made.ID, 0, "")
		made.Secret, made.RotatedAt.Value = rotation.Secret, cmp.Or(rotation.RotatedAt.Value, rotation.EffectBy)
		made.Problem = errors.Join(made.Problem, err)
		inv.list.noteSettings(made.Webhook, true)
	}
	return made, nil
}

// Update sends the settings that differ, if any do, and returns those that Sursa then holds.
func (inv *Inventory) Update(ctx context.Context, id sursa.ID, from, to sursa.Settings) (sursa.Settings, error) {
	if len(from.Differences(to)) == 0 {
		return from, nil
	}
	var updated sursa.Webhook
	err := inv.write(ctx, id, func() (err error) {
		updated, err = inv.API.UpdateWebhook(ctx, id, from, to)
		return err
	})
	// The reply is not assumed to hold the webhook, but saves a read if it does.
	if _, lacksWebhook := errors.AsType[*sursa.ShapeError](err); lacksWebhook {
		updated, err = inv.Fresh(ctx, JustWritten(id), func(read sursa.Webhook) bool { return len(read.Differences(from)) > 0 })
	}
	if err == nil {
		inv.list.noteSettings(updated, false)
	}
	return updated.Settings, err
}

// Delete succeeds for a webhook that is gone already. Call [Inventory.ConfirmOwner] first.
func (inv *Inventory) Delete(ctx context.Context, id sursa.ID) error {
	var err error
	// A repeated delete gets a 404, while reads may still show the webhook.
	waitErr := inv.untilCaughtUp(ctx, justNow, func() bool {
		err = inv.confirmNotFound(ctx, id, inv.write(ctx, id, func() error { return inv.API.DeleteWebhook(ctx, id) }))
		return !errors.Is(err, errStillHasLog)
	})
	if err != nil && !errors.Is(err, ErrNotFoundForKey) {
		return cmp.Or(waitErr, err)
	}
	inv.list.noteDeletion(id)
	return nil
}

// Rotate asks for a new secret. See [sursa.Client.RotateSecret].
func (inv *Inventory) Rotate(ctx context.Context, id sursa.ID, overlapHours int64, key string) (rotated sursa.Rotation, err error) {
	err = inv.write(ctx, id, func() (err error) {
		rotated, err = inv.API.RotateSecret(ctx, id, overlapHours, key)
		return err
	})
	return rotated, err
}

// Revoke ends the overlap that is open, whichever rotation opened it.
func (inv *Inventory) Revoke(ctx context.Context, id sursa.ID) error {
	return inv.write(ctx, id, func() error { return inv.API.RevokePreviousSecret(ctx, id) })
}

// ErrDisabled refuses to resume a webhook whose receiver asked for no more deliveries.
var ErrDisabled = errors.New("the webhook is disabled, because its receiver answered 410; only a new webhook gets deliveries again")

// ResumeIfPaused resumes a webhook that is paused at this moment, and tells whether it was.
func (inv *Inventory) ResumeIfPaused(ctx context.Context, id sursa.ID) (bool, error) {
	webhook, err := inv.Fresh(ctx, JustWritten(id), AnyVersion)
	if webhook.Status == sursa.StatusDisabled {
		return false, ErrDisabled
	}
	if webhook.Status != sursa.StatusPaused {
		return false, err
	}
	err = inv.write(ctx, id, func() error { return inv.API.ResumeWebhook(ctx, id) })
	return err == nil, err
}

// Test sends a test event and waits for the receiver's answer.
func (inv *Inventory) Test(ctx context.Context, id sursa.ID) (result sursa.TestResult, err error) {
	err = inv.write(ctx, id, func() (err error) {
		result, err = inv.API.TestWebhook(ctx, id)
		return err
	})
	if result.Error != nil {
		*result.Error = inv.API.Scrubber().WithURL(inv.list.lastSeen(id).URL).Text(*result.Error)
	}
	return result, err
}

// write repeats a 404 for a webhook that is so new that Sursa may not know it everywhere yet.
func (inv *Inventory) write(ctx context.Context, id sursa.ID, send func() error) error {
	inv.list.noteAction(id)
	var err error
	_ = inv.untilCaughtUp(ctx, inv.list.lastSeen(id).CreatedAt, func() bool { // after an interrupt, the 404 stands
		err = send()
		_, mayHaveWorked := errors.AsType[*transport.OutcomeUnknownError](err)
		return !sursa.IsNotFound(err) || mayHaveWorked
	})
	return err
}
