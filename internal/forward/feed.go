package forward

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// Position is a place in the feed from which to go on. It goes by the feed's order and not by time,
// since events share seconds, and may be dated too early or too late.
type Position struct {
	After sursa.ID   // the last event that is finished with
	Since time.Time  // counts only while there is no After
	Skip  []sursa.ID // later events that are finished with too, or are not wanted
}

// Flags returns the flags that go on from here.
func (p Position) Flags() []string {
	flags := []string{"-after", string(p.After)}
	if p.After == "" {
		flags = []string{"-since", duration.Text(p.Since)}
	}
	if len(p.Skip) > 0 {
		flags = append(flags, "-skip", sursa.JoinIDs(p.Skip, ","))
	}
	return flags
}

// Selection says which events are wanted, and in which form.
type Selection struct {
	Types   sursa.Types
	Webhook *sursa.Webhook // if set, only the types that it subscribes to
	Until   time.Time      // zero for no end
	IsThin  bool
}

func (s Selection) filter() sursa.EventFilter {
	filter := sursa.EventFilter{Types: s.Types}
	if s.Webhook != nil {
		filter.SubscribedTo = s.Webhook.Types()
	}
	return filter
}

func (s Selection) message(event sursa.RawEvent) receiver.Message {
	m := receiver.Message{Delivery: verify.Delivery{EventID: string(event.ID), Type: event.Type}, Body: event.JSON}
	if s.IsThin {
		m.Body = thin(m.Body)
	}
	return m
}

// feed reads what follows a position, and moves the position as events are finished with.
type feed struct {
	client    *sursa.Client
	selection Selection
	start     Position // its After and Since move on
	afterAt   time.Time
	// ahead are finished events that were dated in the future, with those dates. A feed that is sorted by time
	// puts later events behind them, so the position cannot move to one, and must list it instead.
	ahead map[sursa.ID]int64

	bytesRead int
}

// openFeed checks the event to start after, since the whole feed would be read in search of one that is not there.
func openFeed(ctx context.Context, client *sursa.Client, start Position, selection Selection) (*feed, error) {
	// Events have whole seconds, and a fraction here would leave out those of the same second.
	start.Since = start.Since.Truncate(time.Second)
	f := &feed{client: client, selection: selection, start: start, ahead: map[sursa.ID]int64{}}
	if start.After == "" {
		return f, nil
	}
	after, err := client.RawEvent(ctx, start.After)
	if sursa.IsNotFound(err) {
		return nil, fmt.Errorf("-after: %w; use -since instead", NotInFeed(start.After, err))
	}
	f.afterAt = after.CreatedAt
	return f, err
}

func (f *feed) position() Position {
	position := f.start
	position.Skip = slices.Concat(f.start.Skip, slices.Sorted(maps.Keys(f.ahead)))
	return position
}

func (f *feed) wants(event sursa.RawEvent) bool {
	_, isFinished := f.ahead[event.ID]
	isInTime := f.selection.Until.IsZero() || event.CreatedAt.Before(f.selection.Until)
	return !isFinished && isInTime && f.selection.filter().Wants(event.Type) && !slices.Contains(f.start.Skip, event.ID)
}

func (f *feed) entryOf(event sursa.RawEvent) entry {
	return entry{id: event.ID, createdAt: event.CreatedAt.Unix(), isFuture: event.CreatedAt.After(f.client.Latest())}
}

// finish moves the position past an event.
func (f *feed) finish(e entry) {
	if e.isFuture {
		f.ahead[e.id] = e.createdAt
		return
	}
	f.start.After = e.id
	f.afterAt = time.Unix(e.createdAt, 0)
	maps.DeleteFunc(f.ahead, func(_ sursa.ID, createdAt int64) bool { return createdAt < e.createdAt })
}

// readBack visits the events from the newest back to a position, and returns the pager, which knows their order.
// To an event, it starts with small pages, since that one is usually near. Only if types is empty does it visit every event.
func (f *feed) readBack(ctx context.Context, to Position, types sursa.Types, visit func(sursa.RawEvent) error) (*sursa.Pager[sursa.RawEvent], error) {
	filter := sursa.EventFilter{Limit: 1}
	if to.After == "" {
		filter = sursa.EventFilter{Types: types, CreatedSince: to.Since, Limit: firstPageByTime}
	}
	pager := f.client.FeedPager(filter)
	for page, err := range pager.Pages(ctx) {
		if err != nil {
			return nil, err
		}
		for _, event := range page.Rows {
			f.bytesRead += len(event.JSON)
			if event.ID == to.After {
				return pager, nil
			}
			if event.CreatedAt.Before(filter.CreatedSince) {
				continue
			}
			if err := visit(event); err != nil {
				return nil, err
			}
		}
	}
	// An event that has expired was older than all that are left. Otherwise they would all pass for new.
	hasExpired := f.client.Latest().Sub(f.afterAt) >= sursa.FeedRetention-time.Hour
	if to.After != "" && !hasExpired {
		return nil, fmt.Errorf("the feed does not list %s at the moment", to.After)
	}
	return pager, nil
}

// firstPageByTime is small enough for large events, whose size is known only once a page has come.
const firstPageByTime = 20

// readNew spools the wanted events after the position, newest first, and tells seen of each event that it reads.
// Those that arrive meanwhile are left for the next read.
func (f *feed) readNew(ctx context.Context, into *spool, types sursa.Types, seen func(entry)) (*sursa.Pager[sursa.RawEvent], error) {
	pager, err := f.readBack(ctx, f.start, types, func(event sursa.RawEvent) error {
		defer seen(f.entryOf(event))
		if !f.wants(event) {
			return nil
		}
		return into.add(f.entryOf(event), event.JSON)
	})
	if err != nil {
		return nil, err
	}
	into.entries = inFeedOrder(pager, into.entries)
	return pager, nil
}

func inFeedOrder(pager *sursa.Pager[sursa.RawEvent], entries []entry) []entry {
	return sursa.InListOrder(pager, entries, func(e entry) sursa.ID { return e.id })
}

// ErrNotInFeed means that an event which was named is not there.
const ErrNotInFeed = sursa.LastingError("the feed has no event")

// NotInFeed explains a 404 for an event, and leaves any other error as it is.
func NotInFeed(id sursa.ID, err error) error {
	if sursa.IsNotFound(err) {
		return fmt.Errorf("%w %s; it keeps 30 days, and no test events", ErrNotInFeed, id)
	}
	return err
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
