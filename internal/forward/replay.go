// Package forward posts events to a receiver itself.
package forward

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Stopped is an error after which the events from some time on are still to be sent.
type Stopped struct {
	Cause error
	From  time.Time
}

func (e *Stopped) Error() string { return e.Cause.Error() }
func (e *Stopped) Unwrap() error { return e.Cause }

// Replay is the work of posting past events from the feed.
type Replay struct {
	Client       *sursa.Client
	Receiver     *Receiver // nil for a dry run
	Since, Until time.Time // Until is zero for now
	Types        sursa.Types
	Webhook      *sursa.Webhook // gives its event types and payload, and what it has delivered is skipped

	Read func(events int)                              // while the feed is read
	Sent func(event sursa.RawEvent, number, total int) // after each event, in a dry run too
}

// Run posts the events oldest first, one at a time, and returns how many it has.
func (r Replay) Run(ctx context.Context) (int, error) {
	events, err := newSpool()
	if err != nil {
		return 0, err
	}
	defer events.close()
	if err := r.gather(ctx, events); err != nil {
		return 0, err
	}
	sent := 0
	for event, err := range events.oldestFirst() {
		if err != nil {
			return sent, err
		}
		if err := r.send(ctx, event); err != nil {
			return sent, &Stopped{Cause: fmt.Errorf("at %s, %w", event.ID, err), From: event.CreatedAt}
		}
		sent++
		r.Sent(event, sent, len(events.entries))
	}
	return sent, nil
}

func (r Replay) send(ctx context.Context, event sursa.RawEvent) error {
	if r.Receiver == nil {
		return ctx.Err()
	}
	if r.Webhook != nil && strings.EqualFold(r.Webhook.Payload, "thin") {
		event.JSON = thin(event.JSON)
	}
	_, err := r.Receiver.post(ctx, event)
	return err
}

// gather reads the feed and the webhook's log side by side.
func (r Replay) gather(ctx context.Context, events *spool) error {
	readers, ctx := errgroup.WithContext(ctx)
	var delivered map[sursa.ID]bool
	var ids []sursa.ID // of the spooled events, if there is a webhook
	readers.Go(func() (err error) {
		delivered, err = r.delivered(ctx)
		return err
	})
	readers.Go(func() error {
		for page, err := range r.Client.FeedPages(ctx, sursa.EventFilter{Types: r.Types, CreatedSince: r.Since}) {
			if err != nil {
				return err
			}
			for _, event := range page.Rows {
				if !r.selects(event) {
					continue
				}
				if err := events.add(event); err != nil {
					return err
				}
				if r.Webhook != nil {
					ids = append(ids, event.ID)
				}
			}
			r.Read(len(events.entries))
		}
		return nil
	})
	if err := readers.Wait(); err != nil || r.Webhook == nil {
		return err
	}
	events.drop(func(position int) bool { return delivered[ids[position]] })
	return nil
}

func (r Replay) selects(event sursa.RawEvent) bool {
	isInWindow := !event.CreatedAt.Before(r.Since) && (r.Until.IsZero() || event.CreatedAt.Before(r.Until))
	isSubscribed := r.Webhook == nil || slices.ContainsFunc(r.Webhook.Events, func(name string) bool {
		return sursa.TypePattern(strings.ToLower(name)).Matches(event.Type)
	})
	return isInWindow && isSubscribed && r.Types.Match(event.Type)
}

func (r Replay) delivered(ctx context.Context) (map[sursa.ID]bool, error) {
	delivered := map[sursa.ID]bool{}
	if r.Webhook == nil {
		return delivered, nil
	}
	for page, err := range r.Client.DeliveryPages(ctx, r.Webhook.ID) {
		if err != nil {
			return nil, err
		}
		for _, delivery := range page.Rows {
			delivered[delivery.EventID] = delivered[delivery.EventID] || delivery.Status == sursa.DeliverySucceeded
		}
		if sursa.ReachesBack(page.Rows, r.Since) {
			break
		}
	}
	return delivered, nil
}

// thin leaves out an event's data, and keeps the bytes and the order of its other members.
func thin(event []byte) []byte {
	thinned := []byte("{")
	members := json.NewDecoder(bytes.NewReader(event))
	_, _ = members.Token() // the event was decoded as an object before, so none of this can fail
	for members.More() {
		start := members.InputOffset()
		name, _ := members.Token()
		_ = members.Decode(new(json.RawMessage))
		if name != "data" && name != "payload" {
			thinned = append(thinned, bytes.TrimLeft(event[start:members.InputOffset()], ", \t\r\n")...)
			thinned = append(thinned, ',')
		}
	}
	return append(thinned, `"payload":"thin"}`...)
}

// NotInFeed explains a 404 for an event, and leaves any other error as it is.
func NotInFeed(id sursa.ID, err error) error {
	if sursa.IsNotFound(err) {
		return fmt.Errorf("the feed has no event %s; it keeps 30 days, and no test events", id)
	}
	return err
}
