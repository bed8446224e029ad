package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// ErrNoList means that trying again cannot help. The list of webhooks is only assumed to exist.
var ErrNoList = errors.New("webhooks cannot be listed")

// sharedList serves many reads from one paged list, which it fetches only as far as readers need.
// When they wait for it is up to listpolicy.go.
type sharedList struct {
	api   *sursa.Client
	pager *sursa.Pager[sursa.Webhook] // used only by the goroutine that fetches a page

	mu       sync.Mutex
	known    map[sursa.ID]sursa.Webhook
	written  map[sursa.ID]bool // this run set its settings or deleted it, so reads may be behind
	touched  map[sursa.ID]bool // this run changed it in any way, so known cannot stand in for a read
	created  map[sursa.ID]bool
	asked    map[sursa.ID]int    // in which place
	urls     map[sursa.ID]string // canonical, since every create compares them all
	hasHit   bool
	pages    int
	fetching chan struct{} // closed when the page in flight has arrived
	ended    bool          // the list is complete, or there is none
	err      error         // of the latest page; whoever needs the whole list tries that page again
}

func newSharedList(api *sursa.Client) *sharedList {
	return &sharedList{
		api:     api,
		pager:   api.WebhookPager(),
		known:   map[sursa.ID]sursa.Webhook{},
		written: map[sursa.ID]bool{},
		touched: map[sursa.ID]bool{},
		created: map[sursa.ID]bool{},
		urls:    map[sursa.ID]string{},
		asked:   map[sursa.ID]int{},
	}
}

// await returns a webhook from the list, if it is there or is worth waiting for.
func (l *sharedList) await(ctx context.Context, id sursa.ID) (sursa.Webhook, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rank, wasAsked := l.asked[id]
	if !wasAsked {
		rank = len(l.asked) + 1
		l.asked[id] = rank
	}
	for !l.touched[id] {
		if webhook, found := l.known[id]; found {
			l.hasHit = l.hasHit || !wasAsked
			return webhook, true
		}
		choice := demand{rank: rank, asked: len(l.asked), pages: l.pages, hasHit: l.hasHit}.choose()
		if l.ended || l.err != nil || !choice.fetchPage {
			break
		}
		arrived := l.fetchPage(ctx)
		if !choice.waitForPage || l.wait(ctx, arrived) != nil {
			break
		}
	}
	return sursa.Webhook{}, false
}

// wait lets go of the lock until a page has arrived.
func (l *sharedList) wait(ctx context.Context, arrived <-chan struct{}) error {
	l.mu.Unlock()
	defer l.mu.Lock()
	select {
	case <-arrived:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fetchPage makes sure that a page is in flight. The page is everyone's, so it outlives its caller.
func (l *sharedList) fetchPage(ctx context.Context) <-chan struct{} {
	if l.fetching != nil {
		return l.fetching
	}
	l.fetching = make(chan struct{})
	go func() {
		rows, err := l.readPage(context.WithoutCancel(ctx))
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, webhook := range rows {
			l.remember(webhook)
			l.hasHit = l.hasHit || l.asked[webhook.ID] > 0
		}
		l.pages++
		l.ended = l.pager.IsDone() || errors.Is(err, ErrNoList)
		l.err = err
		close(l.fetching)
		l.fetching = nil
	}()
	return l.fetching
}

// readPage concludes that there is no list only if its first page is refused twice while the
// documented feed works in between, because that conclusion switches the duplicate check off.
func (l *sharedList) readPage(ctx context.Context) ([]sursa.Webhook, error) {
	if l.pager.RowsRead() >= sursa.MaxRows {
		return nil, sursa.ErrTooManyRows
	}
	rows, err := l.pager.Next(ctx)
	if l.pager.HasStarted() || !IsListRefused(err) {
		return rows, err
	}
	if _, feedErr := l.api.Organisation(ctx); feedErr != nil {
		return nil, err
	}
	rows, err = l.pager.Next(ctx)
	if IsListRefused(err) {
		return nil, fmt.Errorf("%w: %w", ErrNoList, err)
	}
	return rows, err
}

// IsListRefused tells whether a page failed as it would if there were no list.
func IsListRefused(err error) bool {
	return sursa.HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

// remember keeps a read, unless one of this run's writes may be newer.
func (l *sharedList) remember(webhook sursa.Webhook) {
	if !l.written[webhook.ID] {
		l.put(webhook)
	}
}

func (l *sharedList) put(webhook sursa.Webhook) {
	l.known[webhook.ID] = webhook
	l.urls[webhook.ID] = sursa.CanonicalURL(webhook.URL)
}

func (l *sharedList) noteRead(webhook sursa.Webhook) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remember(webhook)
}

// lastSeen returns the zero value for a webhook that has not been read.
func (l *sharedList) lastSeen(id sursa.ID) sursa.Webhook {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.known[id]
}

// withURL returns the webhooks with a URL, in any equivalent spelling, from the shared list
// and this run's own writes. With [ErrNoList] it still returns those that this run knows.
func (l *sharedList) withURL(ctx context.Context, webhookURL string) ([]sursa.Webhook, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.awaitEnd(ctx); err != nil && !errors.Is(err, ErrNoList) {
		return nil, err
	}
	canonical := sursa.CanonicalURL(webhookURL)
	var found []sursa.Webhook
	for id, webhook := range l.known {
		if l.urls[id] == canonical {
			found = append(found, webhook)
		}
	}
	slices.SortFunc(found, sursa.OldestFirst)
	return found, l.err
}

func (l *sharedList) awaitEnd(ctx context.Context) error {
	for !l.ended {
		if err := l.wait(ctx, l.fetchPage(ctx)); err != nil || l.err != nil {
			return cmp.Or(err, l.err)
		}
	}
	return l.err
}
