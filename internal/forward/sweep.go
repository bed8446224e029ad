package forward

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	// maxLateness is how long after its created_at an event may still reach the feed.
	maxLateness   = time.Minute
	sweepInterval = 30 * time.Second
)

// sweep finds the events that reach the feed late. If the feed is sorted by time, those land behind
// the position, where no poll looks. So at a steady interval it reads the recent part of the feed again.
type sweep struct {
	feed    *feed
	lastAt  time.Time          // when the last sweep began, on Sursa's clock
	seen    map[sursa.ID]int64 // the events that the next sweep will meet again, with their created_at
	isFirst bool
}

// startSweeping takes note of the recent events behind the position, which are not late but old.
func startSweeping(ctx context.Context, source *feed) (*sweep, error) {
	s := &sweep{feed: source, lastAt: source.client.Earliest(), seen: maps.Clone(source.ahead), isFirst: true}
	var old spool
	defer old.close()
	err := s.run(ctx, &old)
	s.isFirst = false
	return s, err
}

func (s *sweep) isDue() bool { return s.feed.client.Earliest().Sub(s.lastAt) >= sweepInterval }

// reach is how far back the next sweep has to read.
func (s *sweep) reach() time.Time {
	reach := s.lastAt.Add(-maxLateness).Truncate(time.Second)
	if since := s.feed.start.Since; since.After(reach) {
		return since
	}
	return reach
}

// note records events that are not late, or no longer.
func (s *sweep) note(entries []entry) {
	reach := s.reach().Unix()
	for _, e := range entries {
		if e.createdAt >= reach {
			s.seen[e.id] = e.createdAt
		}
	}
}

// run spools the wanted events behind the position that no read has seen. It leaves those in front to the polls, which keep their order.
func (s *sweep) run(ctx context.Context, late *spool) error {
	position := s.feed.start.After
	if position == "" { // polls go by time, and see them all
		return nil
	}
	began := s.feed.client.Earliest()
	var unseen []entry
	pager, err := s.feed.readBack(ctx, Position{Since: s.reach()}, nil, func(event sursa.RawEvent) error {
		if _, wasSeen := s.seen[event.ID]; wasSeen {
			return nil
		}
		e := s.feed.entryOf(event)
		unseen = append(unseen, e)
		if !s.feed.wants(event) {
			return nil
		}
		return late.add(e, event.JSON)
	})
	if err != nil {
		late.entries = nil
		return err
	}

	positionsPlace, wasMet := pager.PlaceOf(position)
	behind := func(entries []entry) []entry {
		return slices.DeleteFunc(inFeedOrder(pager, entries), func(e entry) bool {
			place, _ := pager.PlaceOf(e.id)
			return !wasMet || place <= positionsPlace
		})
	}
	late.entries = behind(late.entries)
	if !wasMet && s.isFirst {
		// One that is dated later than the position may still be behind it, and would pass for late once the position has moved on.
		s.note(unseen)
	}
	s.note(behind(unseen))
	s.note([]entry{{id: position, createdAt: s.feed.afterAt.Unix()}})
	s.lastAt = began
	reach := s.reach().Unix()
	maps.DeleteFunc(s.seen, func(_ sursa.ID, createdAt int64) bool { return createdAt < reach })
	return nil
}
