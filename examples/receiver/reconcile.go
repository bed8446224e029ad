package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"log"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

const (
	checkpointFile = ".checkpoint"
	// lookBack allows for events that reach the feed later than their created_at.
	lookBack = time.Hour
)

var feedClient = &http.Client{
	Timeout:       time.Minute,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// reconciler stores the events that no delivery brought. The feed has those of the last 30 days.
type reconciler struct {
	endpoint, apiKey string
	types            []string
	store            *store
}

func (r reconciler) runEvery(ctx context.Context, interval time.Duration) {
	for ticks := time.Tick(interval); ; {
		if err := r.run(ctx); err == nil {
			log.Print("reconciled with the feed")
		} else if ctx.Err() == nil {
			log.Printf("could not reconcile: %v", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// run moves the checkpoint only after a whole pass, so a failed pass is made up for.
func (r reconciler) run(ctx context.Context) error {
	query := url.Values{"limit": {"200"}}
	var newest time.Time
	if saved, err := os.ReadFile(filepath.Join(r.store.dir, checkpointFile)); err == nil && newest.UnmarshalText(saved) == nil {
		query.Set("created_since", newest.Add(-lookBack).UTC().Format(time.RFC3339))
	}
	var missed []event
	for fromFeed, err := range r.feed(ctx, query) {
		if err != nil {
			return err
		}
		if r.wants(fromFeed.Type) && !r.store.has(fromFeed.ID) {
			missed = append(missed, fromFeed)
		}
		if fromFeed.CreatedAt.After(newest) {
			newest = fromFeed.CreatedAt
		}
	}
	// The feed comes newest first, and only its order tells apart two events of the same time.
	for _, fromFeed := range slices.Backward(missed) {
		if _, err := r.store.add(fromFeed); err != nil {
			return err
		}
		log.Printf("stored missed %s from the feed", fromFeed.ID)
	}
	if newest.IsZero() {
		return nil
	}
	return r.store.write(checkpointFile, []byte(newest.Format(time.RFC3339)))
}

func (r reconciler) wants(eventType string) bool {
	return slices.ContainsFunc(r.types, func(pattern string) bool {
		matched, _ := path.Match(pattern, eventType)
		return matched
	})
}

// feed follows the cursor through all pages.
func (r reconciler) feed(ctx context.Context, query url.Values) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		for {
			page, err := r.fetch(ctx, query)
			if err != nil {
				yield(event{}, err)
				return
			}
			for _, raw := range page.Data {
				if !yield(parseEvent(raw)) {
					return
				}
			}
			var cursor string
			if err := json.Unmarshal(page.NextCursor, &cursor); err != nil || cursor != "" && cursor == query.Get("cursor") {
				yield(event{}, errors.New("the feed's next_cursor is missing or repeats"))
				return
			}
			if cursor == "" {
				return
			}
			query.Set("cursor", cursor)
		}
	}
}

type feedPage struct {
	Data       []json.RawMessage `json:"data"`
	NextCursor json.RawMessage   `json:"next_cursor"` // null on the last page
}

func (r reconciler) fetch(ctx context.Context, query url.Values) (page feedPage, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.endpoint+"/v1/webhook-events?"+query.Encode(), nil)
	if err != nil {
		return page, err
	}
	request.Header.Set("Authorization", "Bearer "+r.apiKey)
	response, err := feedClient.Do(request)
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return page, fmt.Errorf("the feed answered %s", response.Status)
	}
	if err := json.NewDecoder(response.Body).Decode(&page); err != nil || page.Data == nil {
		return page, errors.Join(errors.New("the feed's reply is not a page of events"), err)
	}
	return page, nil
}
