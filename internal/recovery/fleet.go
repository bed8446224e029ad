package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// parallelism is how many webhooks are worked on at once. A rate limit holds them all back.
const parallelism = 48

// Fleet checks many webhooks. One that cannot be read gets a row like any other.
type Fleet struct {
	Inventory *inventory.Inventory
	Rules     Rules
	// Progress, if set, is told how many webhooks are done, and how many deliveries have been read.
	Progress func(webhooks, deliveries int)

	keepsLogs                    bool
	webhooksDone, deliveriesRead atomic.Int64
}

// Report is what a check has found.
type Report struct {
	Rows    []Health
	At      time.Time // on Sursa's clock
	ListErr error     // so rows are missing
}

// Healthy means that every webhook was read, and none has a problem.
func (r Report) Healthy() bool {
	return r.ListErr == nil && !slices.ContainsFunc(r.Rows, func(h Health) bool { return !h.Healthy() })
}

// Err returns the first thing that could not be read.
func (r Report) Err() error {
	for _, h := range r.Rows {
		if h.Err != nil {
			return cmp.Or(r.ListErr, fmt.Errorf("webhook %s could not be read: %w", h.Webhook.ID, h.Err))
		}
	}
	return r.ListErr
}

// Check reports on the webhooks with the given ids or URLs, each once and worst first.
func (f *Fleet) Check(ctx context.Context, names []string) Report {
	rows := f.findAll(ctx, names)
	inParallel(len(rows), func(i int) {
		if rows[i].Problem == NoProblem {
			rows[i] = f.check(ctx, rows[i].Webhook)
		}
	})
	return f.report(rows, nil)
}

func (f *Fleet) report(rows []Health, listErr error) Report {
	noteDuplicates(rows)
	slices.SortStableFunc(rows, worstFirst)
	return Report{Rows: rows, At: f.Inventory.API.Now(), ListErr: listErr}
}

// ToRecover returns the named webhooks, or without names each that has a problem or a queue.
func (f *Fleet) ToRecover(ctx context.Context, names []string) Report {
	if len(names) > 0 {
		return Report{Rows: f.findAll(ctx, names)}
	}
	f.keepsLogs = true
	report := f.CheckAll(ctx)
	report.Rows = slices.DeleteFunc(report.Rows, func(h Health) bool { return !h.needsRecovery() })
	return report
}

func (h Health) needsRecovery() bool { return !h.Healthy() || h.Queued > 0 }

// Each works on the rows side by side. One's failure does not stop the others.
func (r Report) Each(work func(Health) error) []error {
	errs := make([]error, len(r.Rows))
	inParallel(len(r.Rows), func(i int) { errs[i] = work(r.Rows[i]) })
	return errs
}

// findAll reads no logs. A row has a problem only if its webhook is missing or could not be read.
func (f *Fleet) findAll(ctx context.Context, names []string) []Health {
	rows := make([]Health, len(names))
	inParallel(len(names), func(i int) { rows[i] = f.find(ctx, names[i], i+1) })
	seen := map[sursa.ID]bool{}
	return slices.DeleteFunc(rows, func(h Health) bool {
		isUnwanted := seen[h.Webhook.ID] || slices.Contains(f.Rules.IgnoreWebhooks, h.Webhook.ID)
		seen[h.Webhook.ID] = true
		return isUnwanted
	})
}

func inParallel(count int, work func(i int)) {
	var workers errgroup.Group
	workers.SetLimit(parallelism)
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
		webhook.ID = sursa.ID(fmt.Sprint("argument-", position))
		webhook.URL = name
	}
	if errors.Is(err, inventory.ErrNoMatch) {
		return Health{Webhook: webhook, Problem: Missing}
	}
	return Health{Webhook: webhook, Problem: Unknown, Err: err}
}

// CheckAll reports on every webhook, worst first and then oldest first.
func (f *Fleet) CheckAll(ctx context.Context) Report {
	var mu sync.Mutex
	var rows []Health
	var workers sync.WaitGroup
	listed := make(chan sursa.Webhook, 400) // so that the next page is on its way meanwhile
	for range parallelism {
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
	return f.report(rows, err)
}

func (f *Fleet) listInto(ctx context.Context, listed chan<- sursa.Webhook) error {
	defer close(listed)
	for webhook, err := range f.Inventory.API.EachWebhook(ctx) {
		if inventory.IsListRefused(err) {
			return fmt.Errorf("there seems to be no list of webhooks, so check the endpoint, or name them by id: %w", err)
		}
		if err != nil {
			return fmt.Errorf("the webhooks could not be listed: %w", err)
		}
		if !slices.Contains(f.Rules.IgnoreWebhooks, webhook.ID) {
			listed <- webhook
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
	if !f.keepsLogs || !health.needsRecovery() {
		health.log = nil // a fleet's logs would not fit in memory
	}
	return health
}

func (f *Fleet) count(webhooks, deliveries int) {
	done := f.webhooksDone.Add(int64(webhooks))
	read := f.deliveriesRead.Add(int64(deliveries))
	if f.Progress != nil {
		f.Progress(int(done), int(read))
	}
}

func noteDuplicates(rows []Health) {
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
}
