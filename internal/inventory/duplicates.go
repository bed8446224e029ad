package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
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
	sameURL, _, err := inv.withURL(ctx, settings.URL)
	return duplicatesAmong(sameURL, id, settings), err
}

func duplicatesAmong(webhooks []sursa.Webhook, id sursa.ID, settings sursa.Settings) []sursa.Webhook {
	return slices.DeleteFunc(webhooks, func(other sursa.Webhook) bool { return other.ID == id || !isDuplicate(other, settings) })
}

// DuplicateError names the duplicates that a webhook has or would have, oldest first.
type DuplicateError struct{ IDs []sursa.ID }

func (e *DuplicateError) Error() string { return fmt.Sprintf("webhook %s is a duplicate", e.IDs[0]) }

// Unique returns the precondition that a webhook has no lasting duplicate. Its id is empty if it does not exist yet.
// If Sursa offers no list, only this run's own webhooks count, and unchecked is told why.
func (inv *Inventory) Unique(id sursa.ID, settings sursa.Settings, unchecked func(error)) *Precondition {
	return &Precondition{place: transport.NewPlace(), check: func(ctx context.Context) (time.Time, error) {
		sameURL, listedAt, listErr := inv.withURL(ctx, settings.URL)
		if listErr != nil && !errors.Is(listErr, ErrNoList) {
			return listedAt, listErr
		}
		lasting, err := inv.lasting(ctx, duplicatesAmong(sameURL, id, settings), settings)
		if len(lasting) > 0 {
			return listedAt, &DuplicateError{lasting}
		}
		if err == nil && listErr != nil {
			unchecked(listErr)
		}
		return listedAt, err
	}}
}

// lasting returns the ids of the duplicates that are still there a moment later. A renamed
// resource is destroyed and created at the same time, and a list may lag behind a deletion.
func (inv *Inventory) lasting(ctx context.Context, duplicates []sursa.Webhook, settings sursa.Settings) ([]sursa.ID, error) {
	deletion := lastWrite{at: inv.API.Latest()}
	var lasting []sursa.ID
	for _, other := range duplicates {
		lasts, err := inv.staysDuplicate(ctx, other, settings, deletion)
		if err != nil {
			return lasting, err
		}
		if lasts {
			lasting = append(lasting, other.ID)
		}
	}
	return lasting, nil
}

func (inv *Inventory) staysDuplicate(ctx context.Context, other sursa.Webhook, settings sursa.Settings, deletion lastWrite) (bool, error) {
	if _, isFromThisRun := inv.Created(other.ID); isFromThisRun {
		return true, nil
	}
	var readErr error
	waitErr := inv.untilCaughtUp(ctx, deletion, func() bool {
		other, readErr = inv.read(ctx, other.ID)
		return readErr != nil || !isDuplicate(other, settings)
	})
	if errors.Is(readErr, ErrNotFoundForKey) {
		return false, nil
	}
	return isDuplicate(other, settings), errors.Join(waitErr, readErr)
}

// isDuplicate leaves out a disabled webhook, which never delivers again.
func isDuplicate(other sursa.Webhook, settings sursa.Settings) bool {
	return other.Status != sursa.StatusDisabled && other.DeliveryKey() == settings.DeliveryKey()
}
