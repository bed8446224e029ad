package inventory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// A duplicate of a webhook is another one that sends the same deliveries to the same place.

// LockCreate makes identical creates take turns, so that the later one sees the earlier.
func (inv *Inventory) LockCreate(settings sursa.Settings) (unlock func()) {
	stored, _ := inv.creating.LoadOrStore(settings.DeliveryKey(), &sync.Mutex{})
	turn := stored.(*sync.Mutex)
	turn.Lock()
	return turn.Unlock
}

// Duplicates returns the listed duplicates of the webhook with the given id, which is empty for one that does not exist yet.
// With [ErrNoList] it still returns those that this run knows.
func (inv *Inventory) Duplicates(ctx context.Context, id sursa.ID, settings sursa.Settings) ([]sursa.Webhook, error) {
	sameURL, err := inv.list.withURL(ctx, settings.URL)
	return slices.DeleteFunc(sameURL, func(other sursa.Webhook) bool { return other.ID == id || !isDuplicate(other, settings) }), err
}

// LastingDuplicates returns the ids of the duplicates that are still there a moment later, oldest first. A renamed
// resource is destroyed and created at the same time, and a list may lag behind a deletion.
func (inv *Inventory) LastingDuplicates(ctx context.Context, id sursa.ID, settings sursa.Settings) ([]sursa.ID, error) {
	duplicates, listErr := inv.Duplicates(ctx, id, settings)
	listedAt := inv.API.Latest()
	var lasting []sursa.ID
	for _, other := range duplicates {
		lasts, err := inv.staysDuplicate(ctx, other, settings, listedAt)
		if err != nil {
			return lasting, err
		}
		if lasts {
			lasting = append(lasting, other.ID)
		}
	}
	return lasting, listErr
}

func (inv *Inventory) staysDuplicate(ctx context.Context, other sursa.Webhook, settings sursa.Settings, listedAt time.Time) (bool, error) {
	if _, isFromThisRun := inv.Created(other.ID); isFromThisRun {
		return true, nil
	}
	var readErr error
	err := inv.untilCaughtUp(ctx, listedAt, func() bool {
		other, readErr = inv.read(ctx, other.ID)
		return readErr != nil || !isDuplicate(other, settings)
	})
	if errors.Is(readErr, ErrNotFoundForKey) {
		return false, nil
	}
	return isDuplicate(other, settings), cmp.Or(err, readErr)
}

// isDuplicate leaves out a disabled webhook, which never delivers again.
func isDuplicate(other sursa.Webhook, settings sursa.Settings) bool {
	return other.Status != sursa.StatusDisabled && other.DeliveryKey() == settings.DeliveryKey()
}
