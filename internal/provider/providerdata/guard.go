package providerdata

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// DuplicateGuard finds the duplicates of a webhook: others that send the same deliveries to the same place.
type DuplicateGuard struct {
	mu    sync.Mutex
	turns map[string]*sync.Mutex
}

// Lock makes identical creates take turns, so that the later one sees the earlier.
func (g *DuplicateGuard) Lock(settings sursa.Settings) (unlock func()) {
	key := settings.DeliveryKey()
	g.mu.Lock()
	if g.turns == nil {
		g.turns = map[string]*sync.Mutex{}
	}
	if g.turns[key] == nil {
		g.turns[key] = &sync.Mutex{}
	}
	turn := g.turns[key]
	g.mu.Unlock()

	turn.Lock()
	return turn.Unlock
}

// Duplicates returns the duplicates of the webhook with the given id, which is empty for one that does not exist yet.
// With [sursa.ErrNoList] it still returns those that this run knows.
func (*DuplicateGuard) Duplicates(ctx context.Context, client *sursa.Client, id sursa.ID, settings sursa.Settings) ([]sursa.Webhook, error) {
	sameURL, err := client.WebhooksByURL(ctx, settings.URL)
	return slices.DeleteFunc(sameURL, func(other sursa.Webhook) bool { return other.ID == id || !isDuplicate(other, settings) }), err
}

// LastingDuplicates returns the ids of the duplicates that still are duplicates a moment later, oldest first. A renamed
// resource is destroyed and created at the same time, and a list may lag behind a deletion.
func (g *DuplicateGuard) LastingDuplicates(ctx context.Context, client *sursa.Client, id sursa.ID, settings sursa.Settings) ([]sursa.ID, error) {
	duplicates, listErr := g.Duplicates(ctx, client, id, settings)
	listedAt := client.Now()
	var lasting []sursa.ID
	for _, duplicate := range duplicates {
		lasts, err := staysDuplicate(ctx, client, duplicate, settings, listedAt)
		if err != nil {
			return lasting, err
		}
		if lasts {
			lasting = append(lasting, duplicate.ID)
		}
	}
	return lasting, listErr
}

func staysDuplicate(ctx context.Context, client *sursa.Client, other sursa.Webhook, settings sursa.Settings, listedAt time.Time) (bool, error) {
	if _, isFromThisRun := client.Created(other.ID); isFromThisRun {
		return true, nil
	}
	var readErr error
	err := client.AwaitReads(ctx, listedAt, func() bool {
		other, readErr = client.Webhook(ctx, other.ID)
		return readErr != nil || !isDuplicate(other, settings)
	})
	if errors.Is(readErr, sursa.ErrNotFoundForKey) {
		return false, nil
	}
	return isDuplicate(other, settings), cmp.Or(err, readErr)
}

// isDuplicate leaves out a disabled webhook, which never delivers again.
func isDuplicate(other sursa.Webhook, settings sursa.Settings) bool {
	return other.Status != sursa.StatusDisabled && other.DeliveryKey() == settings.DeliveryKey()
}
