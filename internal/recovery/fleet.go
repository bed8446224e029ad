package recovery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Parallelism is how many webhooks are worked on at once. A 429 holds them all back.
const Parallelism = 48

// Fleet checks many webhooks. One that cannot be read gets a row like any other.
type Fleet struct {
	Inventory *inventory.Inventory
	Rules     Rules
	// Progress, if set, is told how many webhooks are done, and how many deliveries have been read.
	Progress func(webhooks, deliveries int)

	webhooksDone, deliveriesRead atomic.Int64
}

// Check reports on the webhooks with the given ids or URLs, in that order and each once.
func (f *Fleet) Check(ctx context.Context, names []string) []Health {
	rows := f.Find(ctx, names)
	inParallel(len(rows), func(i int) {
		if rows[i].Problem == NoProblem {
			rows[i] = f.check(ctx, rows[i].Webhook)
		}
	})
	return withDuplicatesNoted(rows)
}

// Find is [Fleet.Check] without the logs. A row has a problem only if its webhook is missing or could not be read.
func (f *Fleet) Find(ctx context.Context, names []string) []Health {
	rows := make([]Health, len(names))
	inParallel(len(names), func(i int) { rows[i] = f.find(ctx, names[i], i+1) })
	seen := map[sursa.ID]bool{}
	return slices.DeleteFunc(rows, func(h Health) bool {
		isUnwanted := seen[h.Webhook.ID] || slices.Contains(f.Rules.Ignore, h.Webhook.ID)
		seen[h.Webhook.ID] = true
		return isUnwanted
	})
}

func inParallel(count int, work func(i int)) {
	var workers errgroup.Group
	workers.SetLimit(Parallelism)
	for i := range count {
		workers.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = workers.Wait() // each row holds its own error
}

func (f *Fleet) find(ctx context.Context, name string, position int) Health {
	webhook, err := f.Inventory.Find(ctx, name)
	if err == nil {
		return Health{Webhook: webhook}
	}
	webhook.ID = sursa.ID(strings.TrimSpace(name))
	if sursa.LooksLikeURL(name) { // which may hold a token, and so cannot name the row
		webhook.ID, webhook.URL = sursa.ID(fmt.Sprint("argument-", position)), name
	}
	if errors.Is(err, inventory.ErrNoMatch) {
		return Health{Webhook: webhook, Problem: Missing}
	}
	return Health{Webhook: webhook, Problem: Unknown, Err: err}
}

// CheckAll reports on every webhook, oldest first. If the list fails, it returns the rows that it got, with the error.
func (f *Fleet) CheckAll(ctx context.Context) ([]Health, error) {
	var mu sync.Mutex
	var rows []Health
	var workers sync.WaitGroup
	listed := make(chan sursa.Webhook, 400) // so that the next page is on its way meanwhile
	for range Parallelism {
		workers.Go(func() {
			for webhook := range listed {
				health := f.check(ctx, webhook)
				mu.Lock()
				rows = append(rows, health)
				mu.Unlock()
			}
		})
	}
	err := f.listInto(ctx, listed)
	workers.Wait()
	rows = slices.DeleteFunc(rows, func(h Health) bool { return h.Problem == Missing }) // deleted since it was listed
	slices.SortFunc(rows, func(a, b Health) int { return sursa.OldestFirst(a.Webhook, b.Webhook) })
	return withDuplicatesNoted(rows), err
}

func (f *Fleet) listInto(ctx context.Context, listed chan<- sursa.Webhook) error {
	defer close(listed)
	for page, err := range f.Inventory.API.WebhookPager().Pages(ctx) {
		if inventory.IsListRefused(err) {
			return fmt.Errorf("there seems to be no list of webhooks, so check the endpoint, or name them by id: %w", err)
		}
		if err != nil {
			return fmt.Errorf("the webhooks could not be listed: %w", err)
		}
		for _, webhook := range page.Rows {
			if !slices.Contains(f.Rules.Ignore, webhook.ID) {
				listed <- webhook
			}
		}
	}
	return nil
}

func (f *Fleet) check(ctx context.Context, webhook sursa.Webhook) Health {
	defer f.count(1, 0)
	health := CheckOne(ctx, f.Inventory.API, webhook, f.Rules, func(rows int) { f.count(0, rows) })
	if sursa.IsNotFound(health.Err) {
		// A list may lag behind a deletion.
		if _, err := f.Inventory.API.Webhook(ctx, webhook.ID); sursa.IsNotFound(err) {
			return Health{Webhook: webhook, Problem: Missing}
		}
	}
	return health
}

func (f *Fleet) count(webhooks, deliveries int) {
	done, read := f.webhooksDone.Add(int64(webhooks)), f.deliveriesRead.Add(int64(deliveries))
	if f.Progress != nil {
		f.Progress(int(done), int(read))
	}
}

func withDuplicatesNoted(rows []Health) []Health {
	first := map[string]sursa.ID{}
	for i, h := range rows {
		if h.Webhook.Status == "" || h.Webhook.Status == sursa.StatusDisabled {
			continue
		}
		key := h.Webhook.DeliveryKey()
		if first[key] == "" {
			first[key] = h.Webhook.ID
			continue
		}
		rows[i].Notes = append(rows[i].Notes, fmt.Sprintf("It has the same URL, events and payload as webhook %s, so the receiver gets every event twice.", first[key]))
	}
	return rows
}
