package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Parallelism is how many webhooks are worked on at once. A 429 holds them all back.
const Parallelism = 48

// Check reports on the webhooks with the given ids or URLs, in that order and each once.
func Check(ctx context.Context, inv *inventory.Inventory, names []string, since duration.Moment) ([]Health, error) {
	webhooks, err := FindAll(ctx, inv, names)
	if err != nil {
		return nil, err
	}
	all := make([]Health, len(webhooks))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(Parallelism)
	for i, webhook := range webhooks {
		workers.Go(func() (err error) {
			all[i], err = CheckOne(ctx, inv.API, webhook, since.Time(inv.API.Now()))
			return err
		})
	}
	return all, workers.Wait()
}

// CheckAll reports on every webhook, oldest first. It tells progress how many are done.
func CheckAll(ctx context.Context, inv *inventory.Inventory, since duration.Moment, progress func(done int)) ([]Health, error) {
	var mu sync.Mutex
	all := []Health{}
	workers, ctx := errgroup.WithContext(ctx)
	listed := make(chan sursa.Webhook, 400) // so that the next page is on its way meanwhile
	workers.Go(func() error {
		defer close(listed)
		return listInto(ctx, inv, listed)
	})
	for range Parallelism {
		workers.Go(func() error {
			for webhook := range listed {
				health, err := CheckOne(ctx, inv.API, webhook, since.Time(inv.API.Now()))
				if sursa.IsNotFound(err) && isAbsent(ctx, inv, webhook.ID) {
					continue // deleted since it was listed
				}
				if err != nil {
					return err
				}
				mu.Lock()
				all = append(all, health)
				progress(len(all))
				mu.Unlock()
			}
			return nil
		})
	}
	err := workers.Wait()
	slices.SortFunc(all, func(a, b Health) int { return sursa.OldestFirst(a.Webhook, b.Webhook) })
	return all, err
}

func isAbsent(ctx context.Context, inv *inventory.Inventory, id sursa.ID) bool {
	_, err := inv.Fresh(ctx, inventory.SavedWebhook{ID: id}, inventory.AnyVersion)
	return errors.Is(err, inventory.ErrNoOwner)
}

func listInto(ctx context.Context, inv *inventory.Inventory, listed chan<- sursa.Webhook) error {
	for page, err := range inv.API.WebhookPager().Pages(ctx) {
		if err != nil {
			return fmt.Errorf("the webhooks could not be listed, which naming them by id avoids: %w", err)
		}
		for _, webhook := range page.Rows {
			select {
			case listed <- webhook:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

// FindAll is [inventory.Inventory.Find] for several names. It keeps their order, and returns each webhook once.
func FindAll(ctx context.Context, inv *inventory.Inventory, names []string) ([]sursa.Webhook, error) {
	found := make([]sursa.Webhook, len(names))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(Parallelism)
	for i, name := range names {
		readers.Go(func() (err error) {
			found[i], err = inv.Find(ctx, name)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	seen := map[sursa.ID]bool{}
	return slices.DeleteFunc(found, func(webhook sursa.Webhook) bool {
		isRepeat := seen[webhook.ID]
		seen[webhook.ID] = true
		return isRepeat
	}), nil
}
