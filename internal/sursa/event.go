package sursa

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

const eventsPath = "/v1/webhook-events"

// FeedRetention is how far back the feed goes.
const FeedRetention = 30 * 24 * time.Hour

type eventHead struct {
	ID        ID        `json:"id"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
}

// Event is an entry of the feed.
type Event struct {
	eventHead
	OrgID      int64           `json:"org_id"`
	APIVersion string          `json:"api_version"`
	Object     Object          `json:"object"`
	Data       json.RawMessage `json:"data,omitempty"` // exactly as Sursa sent it
}

// Object is what an event is about.
type Object struct {
	Type  string          `json:"type"`
	RawID json.RawMessage `json:"id"` // a number or a string, as in a delivery
}

// ID returns the object's id as text, or "" if it has none.
func (o Object) ID() string {
	var id ID
	_ = json.Unmarshal(o.RawID, &id)
	return string(id)
}

func (e eventHead) rowID() ID { return e.ID }

func (e eventHead) check() error {
	return errors.Join(require("id", e.ID != ""), require("type", e.Type != ""), require("created_at", !e.CreatedAt.IsZero()))
}

// EventFilter selects events. Empty fields select all.
type EventFilter struct {
	Types        Types
	SubscribedTo Types // a webhook's, which must match too
	CreatedSince time.Time
	Limit        int
}

// Events lists the feed, newest first.
func (c *Client) Events(ctx context.Context, filter EventFilter) (Listing[Event], error) {
	feed := newPager[Event](c, eventsPath, "", filter.query())
	if filter.Limit > 0 && filter.SubscribedTo == nil && (filter.Types.Match("") || filter.query().Has("type")) {
		feed.size = min(pageSize, filter.Limit+1) // the extra one tells whether there are more
	}
	return feed.collect(ctx, selection[Event]{
		limit: filter.Limit,
		keep:  func(e Event) bool { return filter.Wants(e.Type) && !e.CreatedAt.Before(filter.CreatedSince) },
	})
}

// Wants judges an event by its type.
func (f EventFilter) Wants(eventType string) bool {
	return f.Types.Match(eventType) && f.SubscribedTo.Match(eventType)
}

func (f EventFilter) query() url.Values {
	query := url.Values{}
	if len(f.Types) == 1 && f.Types[0].isDocumented() { // the feed takes one pattern at most
		query.Set("type", string(f.Types[0]))
	}
	if !f.CreatedSince.IsZero() {
		// A second early, in case Sursa leaves out the events of that very time.
		query.Set("created_since", duration.Text(f.CreatedSince.Add(-time.Second)))
	}
	return query
}

// RawEvent is an entry of the feed with its very bytes.
type RawEvent struct {
	eventHead
	JSON []byte
}

// UnmarshalJSON keeps the bytes.
func (e *RawEvent) UnmarshalJSON(data []byte) error {
	e.JSON = bytes.Clone(data)
	return json.Unmarshal(data, &e.eventHead)
}

// FeedPager reads the feed, newest first. The filter only narrows what Sursa sends, so the pages may hold
// events that do not match it. Its limit is the first page's size, or zero for the usual.
func (c *Client) FeedPager(filter EventFilter) *Pager[RawEvent] {
	feed := newPager[RawEvent](c, eventsPath, "", filter.query())
	if filter.Limit > 0 {
		feed.size = filter.Limit
	}
	return feed
}

// Event reads one event.
func (c *Client) Event(ctx context.Context, id ID) (Event, error) {
	return fetch[Event](ctx, c, call{method: http.MethodGet, path: eventsPath + "/" + id.escaped()})
}

// RawEvent reads one event's very bytes.
func (c *Client) RawEvent(ctx context.Context, id ID) (RawEvent, error) {
	return fetch[RawEvent](ctx, c, call{method: http.MethodGet, path: eventsPath + "/" + id.escaped()})
}

// Organisation returns the org_id of the newest event, or "" if the feed is empty. No other call says whose key this is.
func (c *Client) Organisation(ctx context.Context) (ID, error) {
	feed := newPager[eventOrigin](c, eventsPath, "", url.Values{})
	feed.size = 1
	newest, err := feed.Next(ctx)
	if len(newest) == 0 {
		return "", err
	}
	return newest[0].OrgID, nil
}

// eventOrigin asks no more of an event than it must, so that an odd one cannot hide the organisation.
type eventOrigin struct {
	ID    ID `json:"id"`
	OrgID ID `json:"org_id"`
}

func (e eventOrigin) rowID() ID    { return e.ID }
func (e eventOrigin) check() error { return require("id", e.ID != "") }
