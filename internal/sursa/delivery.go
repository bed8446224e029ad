package sursa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

func deliveriesPath(id ID) string { return webhookPath(id) + "/deliveries" }

// The statuses that a delivery is assumed to have.
const (
	DeliveryPending   = "pending"
	DeliveryRetrying  = "retrying"
	DeliverySucceeded = "succeeded"
	DeliveryExhausted = "exhausted"
)

// DeliveryStatuses lists them.
var DeliveryStatuses = []string{DeliveryPending, DeliveryRetrying, DeliverySucceeded, DeliveryExhausted}

// Outcome is what a receiver answered.
type Outcome struct {
	StatusCode *int64  `json:"status_code"` // nil without an answer
	DurationMS int64   `json:"duration_ms"`
	Error      *string `json:"error"`
}

// Code returns the receiver's status, or zero without an answer.
func (o Outcome) Code() int {
	if o.StatusCode == nil {
		return 0
	}
	return int(*o.StatusCode)
}

// Succeeded tells whether the receiver answered 2xx.
func (o Outcome) Succeeded() bool { return o.Code()/100 == 2 }

// String completes "The receiver …".
func (o Outcome) String() string {
	answer := "did not answer"
	if o.StatusCode != nil {
		answer = fmt.Sprintf("answered %d in %d ms", *o.StatusCode, o.DurationMS)
	}
	if o.Error != nil && *o.Error != "" {
		answer += " (" + *o.Error + ")"
	}
	return answer
}

// Scrubbed returns an outcome whose error is fit to show. It may quote the webhook's URL.
func (c *Client) Scrubbed(outcome Outcome, webhook Webhook) Outcome {
	if outcome.Error != nil {
		outcome.Error = new(c.Scrubber().WithURL(webhook.URL).Text(*outcome.Error))
	}
	return outcome
}

// Attempt is one try at a delivery.
type Attempt struct {
	Outcome
	Number      int64     `json:"number"`
	AttemptedAt time.Time `json:"attempted_at"`
}

// Delivery is one event on its way to one webhook.
type Delivery struct {
	ID            ID        `json:"id"`
	EventID       ID        `json:"event_id"`
	EventType     string    `json:"event_type"`
	Sequence      int64     `json:"sequence"`
	Status        Status    `json:"status"`
	CreatedAt     time.Time `json:"created_at"`
	NextAttemptAt time.Time `json:"next_attempt_at"` // zero if none is planned
	Attempts      []Attempt `json:"attempts"`
}

// LastAttempt returns the zero value if there was none.
func (d Delivery) LastAttempt() Attempt {
	if len(d.Attempts) == 0 {
		return Attempt{}
	}
	return slices.MaxFunc(d.Attempts, func(a, b Attempt) int { return cmp.Compare(a.Number, b.Number) })
}

func (d Delivery) rowID() ID { return d.ID }

func (d Delivery) check() error {
	return errors.Join(require("id", d.ID != ""), require("event_id", d.EventID != ""), require("event_type", d.EventType != ""),
		require("status", d.Status != ""), require("created_at", !d.CreatedAt.IsZero()))
}

// DeliveryFilter selects deliveries. Empty fields select all.
type DeliveryFilter struct {
	Status       string
	EventType    TypePattern
	CreatedSince duration.Moment
	Limit        int
}

// Deliveries lists a webhook's deliveries, newest first. The API has no filters for them.
func (c *Client) Deliveries(ctx context.Context, id ID, filter DeliveryFilter) (Listing[Delivery], error) {
	status := StatusFilter{Wanted: filter.Status, Known: DeliveryStatuses}
	since := sync.OnceValue(func() time.Time { return filter.CreatedSince.Time(c.Now()) }) // once a page has told Sursa's time
	pager := c.deliveryPager(id)
	if filter.Limit > 0 && filter.Status == "" && filter.EventType == "" {
		pager.size = min(pageSize, filter.Limit+1) // the extra one tells whether there are more
	}
	found, err := pager.collect(ctx, selection[Delivery]{
		limit: filter.Limit,
		keep: func(d Delivery) bool {
			return filter.EventType.Matches(d.EventType) && !d.CreatedAt.Before(since()) && status.Matches(d.Status)
		},
		isFinal: func(page []Delivery) bool { return ReachesBack(page, since()) },
	})
	found.UnknownStatuses = status.Unknown
	return found, err
}

// DeliveryPages reads a webhook's deliveries, newest first, only as far as the caller ranges.
func (c *Client) DeliveryPages(ctx context.Context, id ID) iter.Seq2[Page[Delivery], error] {
	return c.deliveryPager(id).Pages(ctx)
}

func (c *Client) deliveryPager(id ID) *Pager[Delivery] {
	return newPager[Delivery](c, deliveriesPath(id), "delivery-object", url.Values{})
}

// ReachesBack tells whether the pages after this one hold only deliveries from before a time.
// The order is only assumed, so the page has to show it.
func ReachesBack(page []Delivery, since time.Time) bool {
	first := page[0]
	last := page[len(page)-1]
	return (first.CreatedAt.After(last.CreatedAt) || first.Sequence > last.Sequence) && last.CreatedAt.Before(since)
}

// CheckLogExists asks for a webhook's delivery log, which unlike the webhook itself is a documented call.
func (c *Client) CheckLogExists(ctx context.Context, id ID) error {
	_, err := c.send(ctx, call{method: http.MethodGet, path: deliveriesPath(id), query: url.Values{"limit": {"1"}}})
	return err
}

// Redeliver queues a delivery again.
func (c *Client) Redeliver(ctx context.Context, webhook, delivery ID) error {
	_, err := c.send(ctx, post(webhook, "/deliveries/"+delivery.escaped()+"/redeliver"))
	return err
}

// TestResult is the fate of a test event.
type TestResult struct {
	Outcome
	Delivered Nullable[bool] `json:"delivered"`
}

func (r TestResult) check() error { return require("delivered", r.Delivered.Set) }

// TestWebhook sends a test event and waits for the receiver's answer.
func (c *Client) TestWebhook(ctx context.Context, id ID) (TestResult, error) {
	test := post(id, "/test")
	test.assumption = "test-reply"
	return fetch[TestResult](ctx, c, test)
}
