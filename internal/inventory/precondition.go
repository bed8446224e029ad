package inventory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// Precondition is what a write depends on. Sursa has no conditional write, so the next best thing is a young read:
// a write that has to wait until its read is older than [MaxAge] is not sent, but checked again.
// The reads and the write share one place in the rate limit's queue.
type Precondition struct {
	check  func(context.Context) (readAt time.Time, err error)
	place  transport.Place
	readAt time.Time // on the local clock; zero until it has held
}

// UnmetError means that a write was not sent, since its precondition does not hold, or could not be checked.
type UnmetError struct{ Cause error }

func (e *UnmetError) Error() string { return e.Cause.Error() }
func (e *UnmetError) Unwrap() error { return e.Cause }

// Provided returns the precondition that holds accepts a fresh read of a webhook.
func (inv *Inventory) Provided(saved SavedWebhook, holds func(sursa.Webhook) error) *Precondition {
	return &Precondition{place: transport.NewPlace(), check: func(ctx context.Context) (time.Time, error) {
		live, err := inv.Fresh(ctx, saved, AnyVersion)
		if err != nil {
			return time.Time{}, err
		}
		return inv.API.Local.Now(), holds(live)
	}}
}

// Check reads now. A write does so itself if nobody has.
func (p *Precondition) Check(ctx context.Context) error {
	readAt, err := p.check(transport.WithPlace(ctx, p.place))
	if err != nil {
		return &UnmetError{err}
	}
	p.readAt = readAt
	return nil
}

// sendIf takes a nil precondition for a write that depends on nothing.
func (inv *Inventory) sendIf(ctx context.Context, p *Precondition, send func(context.Context) error) error {
	if p == nil {
		return send(ctx)
	}
	var firstLateAt time.Time
	for isChecked := !p.readAt.IsZero(); ; isChecked = false {
		if !isChecked {
			if err := p.Check(ctx); err != nil {
				return err
			}
		}
		err := send(transport.SendBy(transport.WithPlace(ctx, p.place), p.readAt.Add(MaxAge)))
		if !errors.Is(err, transport.ErrTooLate) {
			return err
		}
		now := inv.API.Local.Now()
		if firstLateAt.IsZero() {
			firstLateAt = now
		}
		if now.Sub(firstLateAt) > transport.WaitBudget {
			return &UnmetError{fmt.Errorf("%w, again and again for %s, so the rate limit is too low", err, transport.WaitBudget)}
		}
	}
}
