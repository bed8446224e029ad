package forward

import (
	"context"
	"iter"
	"maps"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	// maxLateness is how long after its created_at an event may still reach the feed.
	maxLateness = time.Minute

	sweepInterval       = 10 * time.Second
	sweepBytesPerSecond = 15_000
	sweepPageBytes      = 64 << 10
)

// sweep finds the events that reach the feed late. If the feed is sorted by time, those land behind
// the position, where no poll looks. So now and then it reads the recent part of the feed again, a page per tick at most.
type sweep struct {
	feed *feed
	seen map[sursa.ID]sighting // the events in front of settled

	// Nothing can land behind settled any more. It becomes candidate once that has been swept maxLateness after it was the position.
	settled, candidate checkpoint
	wait               time.Duration // until the next page

	// The pass under way, if any.
	next     func() (page, error, bool)
	stop     func()
	from     checkpoint // the position when it began
	isBehind bool       // it has got past that one
}

type sighting struct {
	createdAt int64
	seenAt    time.Time
}

// checkpoint is where the position was at some time.
type checkpoint struct {
	stretch
	takenAt time.Time
}

func newSweep(source *feed) *sweep {
	s := &sweep{feed: source, seen: map[sursa.ID]sighting{}, wait: sweepInterval}
	s.settled, s.candidate = s.checkpoint(), s.checkpoint()
	s.note(nil)
	return s
}

func (s *sweep) checkpoint() checkpoint {
	return checkpoint{stretch{to: s.feed.start, toAt: s.feed.afterAt, pageBytes: sweepPageBytes}, s.feed.client.Local.Now()}
}

// note records events that are finished with, including those that the feed holds as dated ahead.
func (s *sweep) note(entries []entry) {
	now := s.feed.client.Local.Now()
	for _, e := range entries {
		s.seen[e.id] = sighting{e.createdAt, now}
	}
	for id, createdAt := range s.feed.ahead {
		s.seen[id] = sighting{createdAt, now}
	}
}

// step reads the next page if it is time, and spools the late events in it.
func (s *sweep) step(ctx context.Context, into *spool) error {
	if s.wait -= tick; s.wait > 0 {
		return nil
	}
	if s.next == nil {
		if s.settled.to.After == s.feed.start.After {
			return nil
		}
		s.from, s.isBehind = s.checkpoint(), false
		s.next, s.stop = iter.Pull2(s.feed.pages(ctx, s.settled.stretch))
	}
	got, err, isPage := s.next()
	if err != nil || !isPage {
		s.end()
		if err == nil {
			s.settle()
		}
		return err
	}
	s.wait = time.Duration(got.bytes) * time.Second / sweepBytesPerSecond
	return s.spoolLate(got, into)
}

// spoolLate leaves what is in front of the position to the polls, which keep its order.
func (s *sweep) spoolLate(got page, into *spool) error {
	for _, event := range got.events {
		_, wasSeen := s.seen[event.ID]
		if s.isBehind && !wasSeen {
			e := s.feed.entryOf(event)
			s.note([]entry{e})
			if s.feed.wants(event) {
				if err := into.add(e, event.JSON); err != nil {
					return err
				}
			}
		}
		s.isBehind = s.isBehind || event.ID == s.from.to.After
	}
	return nil
}

// settle shortens the next pass, and forgets the events that it will no longer meet.
func (s *sweep) settle() {
	if s.from.takenAt.Sub(s.candidate.takenAt) < maxLateness {
		return
	}
	s.settled, s.candidate = s.candidate, s.from
	maps.DeleteFunc(s.seen, func(_ sursa.ID, seen sighting) bool {
		return seen.createdAt < s.settled.toAt.Unix() && seen.seenAt.Before(s.settled.takenAt)
	})
}

// end gives up the pass under way, if any.
func (s *sweep) end() {
	if s.next != nil {
		s.stop()
	}
	s.next, s.wait = nil, sweepInterval
}
