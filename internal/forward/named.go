package forward

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const namedAtOnce = 16

// gatherNamed reads each event by its id, and pages of the feed only if some share a time.
func (r Replay) gatherNamed(ctx context.Context, source *feed, events *spool) error {
	var mu sync.Mutex
	readers, readCtx := errgroup.WithContext(ctx)
	readers.SetLimit(namedAtOnce)
	for _, id := range r.IDs {
		readers.Go(func() error {
			event, err := r.Client.RawEvent(readCtx, id)
			if err != nil {
				return NotInFeed(id, err)
			}
			mu.Lock()
			defer mu.Unlock()
			return events.add(source.entryOf(event), event.JSON)
		})
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	places, err := r.placesInFeed(ctx, tied(events.entries))
	slices.SortFunc(events.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(b.createdAt, a.createdAt), cmp.Compare(places[a.id], places[b.id]))
	})
	return err
}

// tied returns the events that share their second with another.
func tied(entries []entry) map[sursa.ID]bool {
	perSecond := map[int64]int{}
	for _, e := range entries {
		perSecond[e.createdAt]++
	}
	ids := map[sursa.ID]bool{}
	for _, e := range entries {
		if perSecond[e.createdAt] > 1 {
			ids[e.id] = true
		}
	}
	return ids
}

// placesInFeed numbers events newest first, since only the feed knows their order within a second.
func (r Replay) placesInFeed(ctx context.Context, ids map[sursa.ID]bool) (map[sursa.ID]int, error) {
	places := map[sursa.ID]int{}
	pager := r.Client.FeedPager(sursa.EventFilter{Limit: firstPageByTime})
	for len(places) < len(ids) {
		if pager.IsDone() {
			return nil, errors.New("the feed does not list all of these events at the moment, so their order is unknown")
		}
		if _, err := pager.Next(ctx); err != nil {
			return nil, err
		}
		for id := range ids {
			if place, hasPlace := pager.PlaceOf(id); hasPlace {
				places[id] = place
			}
		}
	}
	return places, nil
}
