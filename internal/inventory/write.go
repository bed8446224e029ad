package inventory

import (
	"cmp"
	"context"
	"errors"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// Create registers a webhook. The precondition may be nil.
func (inv *Inventory) Create(ctx context.Context, settings sursa.Settings, provided *Precondition) (sursa.Registration, error) {
	graceful, release := transport.WithGrace(ctx)
	defer release()
	var made sursa.Registration
	err := inv.sendIf(ctx, provided, func(ctx context.Context) (err error) {
		made, err = inv.API.CreateWebhook(ctx, settings)
		return err
	})
	if err != nil {
		return sursa.Registration{}, err
	}
	inv.records.noteCreation(made.Webhook, inv.API.Local.Now())
	if made.Secret == "" {
		inv.replaceMissingSecret(graceful, &made)
	}
	return made, nil
}

// replaceMissingSecret is for a replay that leaves the secret out. Nobody has that one, so it needs no overlap.
func (inv *Inventory) replaceMissingSecret(ctx context.Context, made *sursa.Registration) {
	rotation, err := inv.Rotate(ctx, made.ID, 0, "", nil)
	made.Secret = rotation.Secret
	made.RotatedAt.Value = cmp.Or(rotation.RotatedAt.Value, rotation.EffectBy)
	made.Problem = errors.Join(made.Problem, err)
	inv.records.noteCreation(made.Webhook, inv.API.Local.Now())
}

// Update sends the settings that differ, if any do, and returns those that Sursa then holds.
func (inv *Inventory) Update(ctx context.Context, id sursa.ID, from, to sursa.Settings) (sursa.Settings, error) {
	if len(from.Differences(to)) == 0 {
		return from, nil
	}
	var updated sursa.Webhook
	err := inv.write(ctx, id, nil, func(ctx context.Context) (err error) {
		updated, err = inv.API.UpdateWebhook(ctx, id, from, to)
		return err
	})
	// The reply is not assumed to hold the webhook, but saves a read if it does.
	if _, lacksWebhook := errors.AsType[*sursa.ShapeError](err); lacksWebhook {
		hasChanged := func(read sursa.Webhook) bool { return len(read.Differences(from)) > 0 }
		updated, err = inv.Fresh(ctx, JustWritten(id), hasChanged)
	}
	if err != nil {
		return sursa.Settings{}, err
	}
	inv.records.noteSettings(updated, inv.API.Local.Now())
	return updated.Settings, nil
}

// Delete succeeds for a webhook that is gone already. Call [Inventory.ConfirmOwner] first.
func (inv *Inventory) Delete(ctx context.Context, id sursa.ID) error {
	inv.records.noteWrite(id)
	var err error
	var mayBeTooNew bool
	// A webhook that is very new answers 404, and so does a repeated delete while reads still show the webhook.
	waitErr := inv.untilCaughtUp(ctx, lastWrite{mayBeNow: true}, func() bool {
		err = inv.API.DeleteWebhook(ctx, id)
		mayBeTooNew = sursa.IsNotFound(err) && inv.mayLag(inv.API.Local.Now(), inv.creationOf(id))
		if mayBeTooNew {
			return false
		}
		err = inv.confirmNotFound(ctx, id, err)
		return !errors.Is(err, errStillHasLog)
	})
	if waitErr != nil {
		return waitErr
	}
	if mayBeTooNew {
		err = inv.confirmNotFound(ctx, id, err)
	}
	if err != nil && !errors.Is(err, ErrNotFoundForKey) {
		return err
	}
	inv.records.noteDeletion(id)
	return nil
}

// Rotate asks for a new secret. See [sursa.Client.RotateSecret]. The precondition may be nil.
func (inv *Inventory) Rotate(ctx context.Context, id sursa.ID, overlapHours int64, key string, provided *Precondition) (sursa.Rotation, error) {
	var rotated sursa.Rotation
	err := inv.write(ctx, id, provided, func(ctx context.Context) (err error) {
		rotated, err = inv.API.RotateSecret(ctx, id, overlapHours, key)
		return err
	})
	return rotated, err
}

// Revoke ends the overlap that is open, whichever rotation opened it. The precondition has to see to it that this is the right one.
func (inv *Inventory) Revoke(ctx context.Context, id sursa.ID, provided *Precondition) error {
	return inv.write(ctx, id, provided, func(ctx context.Context) error { return inv.API.RevokePreviousSecret(ctx, id) })
}

// ErrDisabled refuses to resume a webhook whose receiver asked for no more deliveries.
var ErrDisabled = errors.New("the webhook is disabled, because its receiver answered 410; only a new webhook gets deliveries again")

var errNotPaused = errors.New("the webhook is not paused")

// ResumeIfPaused resumes a webhook that is paused at this moment, and tells whether it was.
func (inv *Inventory) ResumeIfPaused(ctx context.Context, id sursa.ID) (bool, error) {
	isPaused := inv.Provided(JustWritten(id), func(live sursa.Webhook) error {
		switch live.Status {
		case sursa.StatusPaused:
			return nil
		case sursa.StatusDisabled:
			return ErrDisabled
		}
		return errNotPaused
	})
	err := inv.write(ctx, id, isPaused, func(ctx context.Context) error { return inv.API.ResumeWebhook(ctx, id) })
	if errors.Is(err, errNotPaused) {
		return false, nil
	}
	return err == nil, err
}

// Test sends a test event and waits for the receiver's answer.
func (inv *Inventory) Test(ctx context.Context, id sursa.ID) (sursa.TestResult, error) {
	var result sursa.TestResult
	err := inv.write(ctx, id, nil, func(ctx context.Context) (err error) {
		result, err = inv.API.TestWebhook(ctx, id)
		return err
	})
	result.Outcome = inv.API.Scrubbed(result.Outcome, inv.records.of(id).webhook)
	return result, err
}

// write repeats a 404 for a webhook that is so new that Sursa may not know it everywhere yet.
func (inv *Inventory) write(ctx context.Context, id sursa.ID, provided *Precondition, send func(context.Context) error) error {
	inv.records.noteWrite(id)
	return inv.sendIf(ctx, provided, func(ctx context.Context) (err error) {
		_ = inv.untilCaughtUp(ctx, inv.creationOf(id), func() bool { // after an interrupt, the 404 stands
			err = send(ctx)
			_, mayHaveWorked := errors.AsType[*transport.OutcomeUnknownError](err)
			return !sursa.IsNotFound(err) || mayHaveWorked
		})
		return err
	})
}

func (inv *Inventory) creationOf(id sursa.ID) lastWrite {
	return lastWrite{at: inv.records.of(id).webhook.CreatedAt}
}
