package inventory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// SavedWebhook is what state knows about a webhook, and what a reply has to agree with.
// Its JSON is kept in private state.
type SavedWebhook struct {
	ID        sursa.ID  `json:"-"`
	CreatedAt time.Time `json:"created_at,omitzero"` // zero if unknown
	Owner     Owner     `json:"owner,omitzero"`
	WrittenAt time.Time `json:"written_at,omitzero"` // no earlier than the last write; for a while after it, a read proves nothing

	isOnlyAnID bool // see [JustWritten]
}

// JustWritten stands for a webhook that is known only by its id, and may have been made or changed a moment ago.
func JustWritten(id sursa.ID) SavedWebhook { return SavedWebhook{ID: id, isOnlyAnID: true} }

func (saved SavedWebhook) lastWrite() lastWrite {
	return lastWrite{at: saved.WrittenAt, mayBeNow: saved.isOnlyAnID}
}

// Reasons to forget a webhook, or not to touch it.
var (
	// ErrDeleted means that the webhook's own organisation says that it is deleted.
	ErrDeleted = errors.New("the webhook no longer exists")
	// ErrOtherOwner means that the webhook is missing for a key that never saw it.
	ErrOtherOwner = errors.New("this API key finds no such webhook, but it is not known to belong to the webhook's organisation")
	// ErrNoOwner means that the webhook is missing, and that nobody is on record as having seen it.
	ErrNoOwner = errors.New("this API key finds no such webhook, and state does not say yet which organisation it belongs to")
	// ErrOtherWebhook means that the id belongs to another webhook here.
	ErrOtherWebhook = errors.New("this endpoint has another webhook under that id")
)

// CaughtUp tells whether a read shows the last write. Shortly after that write, a read that does not is repeated.
type CaughtUp func(sursa.Webhook) bool

// AnyVersion is for a caller that only needs the webhook to be there.
func AnyVersion(sursa.Webhook) bool { return true }

// Cached returns a webhook from the shared list or an earlier read, and otherwise reads it.
func (inv *Inventory) Cached(ctx context.Context, saved SavedWebhook, caughtUp CaughtUp) (sursa.Webhook, error) {
	if saved.Owner != (Owner{}) && saved.Owner.Key != inv.self.Key {
		inv.StartIdentifying(ctx) // for OwnerAfterRead
	}
	return inv.readSince(ctx, saved, time.Time{}, caughtUp)
}

// readSince takes a read from a local time on, unless that may have been too soon after the last write.
func (inv *Inventory) readSince(ctx context.Context, saved SavedWebhook, oldest time.Time, caughtUp CaughtUp) (sursa.Webhook, error) {
	webhook, err := inv.listedOrRead(ctx, saved.ID, oldest)
	readAt := webhook.ReadAt
	if err != nil {
		readAt = inv.startedAt
	}
	if inv.mayLag(readAt, saved.lastWrite()) && saved.mayBeStale(webhook, err, caughtUp) {
		return inv.Fresh(ctx, saved, caughtUp)
	}
	return inv.judge(ctx, saved, webhook, err)
}

// Fresh reads a webhook now.
func (inv *Inventory) Fresh(ctx context.Context, saved SavedWebhook, caughtUp CaughtUp) (sursa.Webhook, error) {
	var webhook sursa.Webhook
	var readErr error
	waitErr := inv.untilCaughtUp(ctx, saved.lastWrite(), func() bool {
		webhook, readErr = inv.read(ctx, saved.ID)
		return !saved.mayBeStale(webhook, readErr, caughtUp)
	})
	if waitErr != nil {
		return sursa.Webhook{}, waitErr
	}
	return inv.judge(ctx, saved, webhook, readErr)
}

// AsWritten is a look-up for a webhook that may have been made a moment ago, with the settings that this run has given it.
func (inv *Inventory) AsWritten(ctx context.Context, id sursa.ID) (sursa.Webhook, error) {
	read, err := inv.readSince(ctx, JustWritten(id), inv.oldestUsable(), AnyVersion)
	if err != nil {
		return sursa.Webhook{}, err
	}
	webhook, exists := inv.records.corrected(read)
	if !exists {
		return sursa.Webhook{}, ErrNotFoundForKey
	}
	return webhook, nil
}

// listedOrRead ends in a single read, since absence from the list proves nothing.
func (inv *Inventory) listedOrRead(ctx context.Context, id sursa.ID, oldest time.Time) (sursa.Webhook, error) {
	began := inv.API.Local.Now()
	if webhook, found := inv.list.await(ctx, id, oldest); found {
		return webhook, nil
	}
	return inv.read(transport.WaitingSince(ctx, began), id)
}

func (inv *Inventory) read(ctx context.Context, id sursa.ID) (sursa.Webhook, error) {
	webhook, err := inv.API.Webhook(ctx, id)
	if err != nil {
		return sursa.Webhook{}, inv.confirmNotFound(ctx, id, err)
	}
	inv.records.noteRead(webhook)
	return webhook, nil
}

func (saved SavedWebhook) mayBeStale(read sursa.Webhook, err error, caughtUp CaughtUp) bool {
	if err != nil { // these are what a webhook gives that has not reached the replica yet
		return errors.Is(err, ErrNotFoundForKey) || errors.Is(err, errStillHasLog)
	}
	return saved.checkIsSame(read) == nil && !caughtUp(read)
}

// judge says what the result of a read means for the saved webhook.
func (inv *Inventory) judge(ctx context.Context, saved SavedWebhook, read sursa.Webhook, err error) (sursa.Webhook, error) {
	switch {
	case err == nil:
		return read, saved.checkIsSame(read)
	case !errors.Is(err, ErrNotFoundForKey) || saved.isOnlyAnID:
		return read, err
	case saved.Owner == Owner{}:
		return read, ErrNoOwner
	case !inv.isOwner(ctx, saved.Owner):
		return read, ErrOtherOwner
	}
	return read, ErrDeleted
}

func (saved SavedWebhook) checkIsSame(found sursa.Webhook) error {
	differs := !duration.IsStoredAs(saved.CreatedAt, found.CreatedAt)
	if saved.CreatedAt.IsZero() { // then it must at least have existed when we wrote to it
		differs = !saved.WrittenAt.IsZero() && found.CreatedAt.Sub(saved.WrittenAt) > sursa.ReadLag
	}
	if differs {
		return fmt.Errorf("%w, registered at %s", ErrOtherWebhook, duration.Text(found.CreatedAt))
	}
	return nil
}
