// Package recovery finds the webhooks whose receivers miss events, and gets those events to them.
// The provider and the command line are two fronts on it.
//
// [Check] reports health. [Recovery] has Sursa send what it holds. [Replay] and [Listener]
// post events from the feed themselves, which also reaches what Sursa never queued.
package recovery

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	// HealthWindow is how far back an exhausted delivery counts by default.
	HealthWindow = 7 * 24 * time.Hour

	maxHealthPages = 5 // per webhook
)

// Health is how a webhook's deliveries fare.
type Health struct {
	Webhook sursa.Webhook

	Queued        int // waiting or being retried, of any age
	Exhausted     int // within the window
	FailingSince  time.Time
	LastSuccessAt time.Time
	LastAttempt   sursa.Attempt // zero if there was none; its error is scrubbed
	Truncated     bool          // the window has more deliveries than were read

	OldestUndelivered time.Time
	UnknownStatuses   []string // of deliveries

	hasLongQueue bool // its head, which holds up the rest, lies beyond what was read
}

// Healthy means active, with nothing being retried and nothing given up on.
func (h Health) Healthy() bool {
	isActive := h.Webhook.Status == sursa.StatusActive
	return isActive && h.FailingSince.IsZero() && h.Exhausted == 0 && !h.hasLongQueue
}

// WorstFirst orders by how much is at stake: what is lost for good, then what is held up.
func WorstFirst(a, b Health) int {
	return cmp.Or(cmp.Compare(b.severity(), a.severity()), cmp.Compare(b.Exhausted, a.Exhausted), cmp.Compare(b.Queued, a.Queued))
}

func (h Health) severity() int {
	switch {
	case h.Healthy():
		return 0
	case h.Webhook.Status == sursa.StatusActive:
		return 1
	case h.Webhook.Status == sursa.StatusDisabled:
		return 3
	}
	return 2
}

// CheckOne reads a bounded part of a webhook's log: the window, and beyond it as far as the queue goes.
func CheckOne(ctx context.Context, client *sursa.Client, webhook sursa.Webhook, since time.Time) (Health, error) {
	health := Health{Webhook: webhook}
	pages := 0
	for page, err := range client.DeliveryPages(ctx, webhook.ID) {
		if err != nil {
			return Health{}, fmt.Errorf("the deliveries of webhook %s: %w", webhook.ID, err)
		}
		for _, delivery := range page.Rows {
			health.add(delivery, since)
		}
		if page.IsLast || coversWindowAndQueue(page.Rows, since) {
			break
		}
		pages++
		if pages == maxHealthPages {
			health.Truncated = true
			health.hasLongQueue = isQueued(page.Rows[len(page.Rows)-1])
			break
		}
	}
	if health.LastAttempt.Error != nil {
		health.LastAttempt.Error = new(client.ScrubAbout(webhook.URL, *health.LastAttempt.Error))
	}
	return health, nil
}

// CheckQueue is [CheckOne] with an empty window. Unless the queue is long, it takes one request.
func CheckQueue(ctx context.Context, client *sursa.Client, webhook sursa.Webhook) (Health, error) {
	return CheckOne(ctx, client, webhook, client.Now().AddDate(100, 0, 0))
}

func coversWindowAndQueue(page []sursa.Delivery, since time.Time) bool {
	return sursa.ReachesBack(page, since) && !isInWindow(page[len(page)-1], since)
}

// isInWindow goes by the last attempt too, since a delivery may wait for weeks before Sursa gives up on it.
func isInWindow(delivery sursa.Delivery, since time.Time) bool {
	return isQueued(delivery) || !delivery.CreatedAt.Before(since) || !lastAttempt(delivery).AttemptedAt.Before(since)
}

func statusOf(delivery sursa.Delivery) string { return string(delivery.Status) }

func isQueued(delivery sursa.Delivery) bool {
	status := statusOf(delivery)
	return status == sursa.DeliveryPending || status == sursa.DeliveryRetrying
}

func lastAttempt(delivery sursa.Delivery) sursa.Attempt {
	if len(delivery.Attempts) == 0 {
		return sursa.Attempt{}
	}
	return slices.MaxFunc(delivery.Attempts, func(a, b sursa.Attempt) int { return cmp.Compare(a.Number, b.Number) })
}

func (h *Health) add(delivery sursa.Delivery, since time.Time) {
	last := lastAttempt(delivery)
	if last.AttemptedAt.After(h.LastAttempt.AttemptedAt) {
		h.LastAttempt = last
	}
	if last.Succeeded() && last.AttemptedAt.After(h.LastSuccessAt) {
		h.LastSuccessAt = last.AttemptedAt
	}
	status := statusOf(delivery)
	if status == sursa.DeliverySucceeded {
		return
	}
	if !last.Succeeded() {
		h.OldestUndelivered = earlier(h.OldestUndelivered, delivery.CreatedAt)
	}
	if !isInWindow(delivery, since) {
		return
	}

	isFailing := true
	switch status {
	case sursa.DeliveryPending:
		h.Queued++
		isFailing = false
	case sursa.DeliveryRetrying:
		h.Queued++
	case sursa.DeliveryExhausted:
		h.Exhausted++
	default: // a name that we do not know is judged by the attempts
		isFailing = len(delivery.Attempts) > 0 && !last.Succeeded()
		if !slices.Contains(h.UnknownStatuses, status) {
			h.UnknownStatuses = append(h.UnknownStatuses, status)
		}
	}
	if isFailing {
		h.FailingSince = earlier(h.FailingSince, failingSince(delivery))
	}
}

// failingSince returns the start of a delivery's present run of failures.
func failingSince(delivery sursa.Delivery) time.Time {
	var since, succeededAt time.Time
	for _, attempt := range delivery.Attempts {
		if attempt.Succeeded() && attempt.AttemptedAt.After(succeededAt) {
			succeededAt = attempt.AttemptedAt
		}
	}
	for _, attempt := range delivery.Attempts {
		if attempt.AttemptedAt.After(succeededAt) {
			since = earlier(since, attempt.AttemptedAt)
		}
	}
	return cmp.Or(since, delivery.CreatedAt)
}

// earlier takes the zero time for none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || b.Before(a) {
		return b
	}
	return a
}
