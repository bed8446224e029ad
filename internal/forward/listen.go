package forward

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	listenInterval = 500 * time.Millisecond
	// lookBack allows for events that reach the feed later than their created_at.
	lookBack = time.Minute
	// Most polls stop at the first page that ends with a known event. Every deepPoll-th reads all of lookBack.
	deepPoll = 20
)

// Listener is the work of posting new events as they reach the feed.
type Listener struct {
	Client   *sursa.Client
	Receiver *Receiver
	Types    sursa.Types

	Ready   func()
	Sent    func(event sursa.RawEvent, answer string)
	Trouble func(error) // with Sursa, which is asked again

	seen   map[sursa.ID]time.Time
	newest time.Time
}

// Run posts events, oldest first and each once, until the receiver refuses one or the context ends.
func (l *Listener) Run(ctx context.Context) error {
	l.seen = map[sursa.ID]time.Time{}
	if err := l.skipPast(ctx); err != nil {
		return err
	}
	l.Ready()
	for poll := 1; ; poll++ {
		caughtUpTo := l.newest
		fresh, err := l.poll(ctx, poll%deepPoll == 0)
		if err != nil && (ctx.Err() != nil || sursa.IsUnauthorized(err)) {
			return &Stopped{Cause: err, From: caughtUpTo}
		}
		if err != nil {
			l.Trouble(err)
		}
		if err := l.post(ctx, fresh); err != nil {
			return err
		}
		if err := l.Client.Sleep(ctx, listenInterval); err != nil {
			return &Stopped{Cause: err, From: l.newest}
		}
	}
}

// skipPast takes note of the latest events, so that only later ones count as new.
func (l *Listener) skipPast(ctx context.Context) error {
	l.newest = l.Client.TimeOf(ctx, duration.Moment{Ago: time.Nanosecond})
	_, err := l.poll(ctx, true)
	return err
}

// poll returns the events that it has not seen before, oldest first. If it fails, they all stay unseen.
func (l *Listener) poll(ctx context.Context, isDeep bool) ([]sursa.RawEvent, error) {
	horizon := l.newest.Add(-lookBack)
	var fresh []sursa.RawEvent
	for page, err := range l.Client.FeedPages(ctx, sursa.EventFilter{Types: l.Types, CreatedSince: horizon}) {
		if err != nil {
			return nil, err
		}
		isKnown := false
		for _, event := range page.Rows {
			_, wasSeen := l.seen[event.ID]
			isKnown = wasSeen || event.CreatedAt.Before(horizon)
			if !isKnown {
				fresh = append(fresh, event)
			}
		}
		if isKnown && !isDeep {
			break
		}
	}
	slices.Reverse(fresh)
	slices.SortStableFunc(fresh, func(a, b sursa.RawEvent) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for _, event := range fresh {
		l.seen[event.ID] = event.CreatedAt
		if event.CreatedAt.After(l.newest) {
			l.newest = event.CreatedAt
		}
	}
	maps.DeleteFunc(l.seen, func(_ sursa.ID, createdAt time.Time) bool { return createdAt.Before(horizon) })
	return fresh, nil
}

func (l *Listener) post(ctx context.Context, events []sursa.RawEvent) error {
	for _, event := range events {
		if !l.Types.Match(event.Type) {
			continue
		}
		answer, err := l.Receiver.post(ctx, event)
		if err != nil {
			return &Stopped{Cause: fmt.Errorf("at %s, %w", event.ID, err), From: event.CreatedAt}
		}
		l.Sent(event, answer)
	}
	return nil
}
