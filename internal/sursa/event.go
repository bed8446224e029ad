package sursa

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"
)

const eventsPath = "/v1/webhook-events"

// Event is an entry of the feed.
type Event struct {
	ID         ID        `json:"id"`
	Type       string    `json:"type"`
	CreatedAt  time.Time `json:"created_at"`
	OrgID      int64     `json:"org_id"`
	APIVersion string    `json:"api_version"`
	Object     struct {
		Type string `json:"type"`
		ID   ID     `json:"id"`
	} `json:"object"`
	Data json.RawMessage `json:"data"` // exactly as Sursa sent it
}

func (e Event) rowID() ID { return e.ID }

func (e Event) check() error {
	return errors.Join(require("id", e.ID != ""), require("type", e.Type != ""), require("created_at", !e.CreatedAt.IsZero()))
}

// TypePattern is an event type in lower case, in which * stands for any text. Empty matches all.
type TypePattern string

var typePattern = regexp.MustCompile(`^[\pL\pN_.:*-]+$`)

// ParseTypePattern reads a pattern as a user typed it.
func ParseTypePattern(text string) (TypePattern, error) {
	pattern := strings.ToLower(strings.TrimSpace(text))
	if !typePattern.MatchString(pattern) {
		return "", fmt.Errorf(`%q is not one event type or pattern, such as "card.published" or "card.*"`, text)
	}
	return TypePattern(pattern), nil
}

func (p TypePattern) matches(eventType string) bool {
	matched, _ := path.Match(string(p), strings.ToLower(eventType)) // a malformed pattern matches nothing
	return p == "" || matched
}

// isDocumented tells whether the feed is known to take the pattern: a whole type, or a prefix such as card.*.
func (p TypePattern) isDocumented() bool {
	return p != "" && !strings.Contains(strings.TrimSuffix(string(p), ".*"), "*")
}

// EventFilter selects events. Empty fields select all.
type EventFilter struct {
	Type         TypePattern
	CreatedSince time.Time
	Limit        int
}

// Events lists the feed, newest first.
func (c *Client) Events(ctx context.Context, filter EventFilter) (Listing[Event], error) {
	query := url.Values{}
	if filter.Type.isDocumented() {
		query.Set("type", string(filter.Type))
	}
	if !filter.CreatedSince.IsZero() {
		query.Set("created_since", filter.CreatedSince.UTC().Format(time.RFC3339))
	}
	return newPager[Event](c, eventsPath, "", query).collect(ctx, selection[Event]{
		limit: filter.Limit,
		keep:  func(e Event) bool { return filter.Type.matches(e.Type) && !e.CreatedAt.Before(filter.CreatedSince) },
	})
}

// Event reads one event.
func (c *Client) Event(ctx context.Context, id ID) (Event, error) {
	return fetch[Event](ctx, c, call{method: http.MethodGet, path: eventsPath + "/" + id.escaped()})
}
