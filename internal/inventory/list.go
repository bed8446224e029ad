package inventory

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// ErrNoList means that trying again cannot help. The list of webhooks is only assumed to exist.
var ErrNoList = errors.New("webhooks cannot be listed")

// sharedList fills the records for many readers from one paged list, which it fetches only as far as they need.
// When they wait for it is up to listpolicy.go.
type sharedList struct {
	api     *sursa.Client
	records *records

	mu   sync.Mutex
	pass *pass // the latest
}

// pass is one reading of the list, from its top.
type pass struct {
	pager      sursa.WebhookPager // used only by the goroutine that fetches a page
	beganAt    time.Time          // on the local clock
	lastUsedAt time.Time          // when it began, or its latest page arrived

	asked    map[sursa.ID]int // which webhooks readers have asked for, and in which order
	hasHit   bool             // a page held one of those
	pages    int
	fetching chan struct{} // closed when the page in flight has arrived
	hasEnded bool          // the list is complete, or there is none
	err      error         // of the latest page; whoever needs the whole list tries that page again
}

// passSince returns the latest pass, or a new one if that has stood still since before a local time.
func (l *sharedList) passSince(oldest time.Time) *pass {
	p := l.pass
	if p != nil && (p.fetching != nil || !p.lastUsedAt.Before(oldest) || errors.Is(p.err, ErrNoList)) {
		return p
	}
	now := l.api.Local.Now()
	l.pass = &pass{pager: l.api.WebhookPager(), beganAt: now, lastUsedAt: now, asked: map[sursa.ID]int{}}
	return l.pass
}

// await returns a webhook that was read from a local time on, if there is such a read, or the list is worth waiting for.
func (l *sharedList) await(ctx context.Context, id sursa.ID, oldest time.Time) (sursa.Webhook, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.passSince(oldest)
	rank, wasAsked := p.asked[id]
	if !wasAsked {
		rank = len(p.asked) + 1
		p.asked[id] = rank
	}
	for !l.records.of(id).wasWritten {
		if webhook, found := l.records.readSince(id, oldest); found {
			p.hasHit = p.hasHit || !wasAsked
			return webhook, true
		}
		choice := demand{rank: rank, asked: len(p.asked), pages: p.pages, hasHit: p.hasHit}.choose()
		if p.hasEnded || p.err != nil || !choice.fetchPage {
			break
		}
		arrived := l.fetchPage(ctx, p)
		if !choice.waitForPage || l.wait(ctx, arrived) != nil {
			break
		}
	}
	return sursa.Webhook{}, false
}

// completeSince returns a whole pass that went on until a local time at least. With [ErrNoList] that pass is empty.
func (l *sharedList) completeSince(ctx context.Context, oldest time.Time) (beganAt, endedAt time.Time, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p := l.passSince(oldest)
	for !p.hasEnded {
		if err := l.wait(ctx, l.fetchPage(ctx, p)); err != nil {
			return p.beganAt, time.Time{}, err
		}
		if p.err != nil {
			break
		}
	}
	return p.beganAt, p.lastUsedAt, p.err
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
func (l *sharedList) fetchPage(ctx context.Context, p *pass) <-chan struct{} {
	if p.fetching != nil {
		return p.fetching
	}
	p.fetching = make(chan struct{})
	go func() {
		rows, err := l.readPage(context.WithoutCancel(ctx), p.pager)
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, webhook := range rows {
			l.records.noteRead(webhook)
			p.hasHit = p.hasHit || p.asked[webhook.ID] > 0
		}
		p.pages++
		p.lastUsedAt = l.api.Local.Now()
		p.hasEnded = p.pager.IsDone() || errors.Is(err, ErrNoList)
		p.err = err
		close(p.fetching)
		p.fetching = nil
	}()
	return p.fetching
}

// readPage concludes that there is no list only if its first page is refused twice while the
// documented feed works in between, because that conclusion switches the duplicate check off.
func (l *sharedList) readPage(ctx context.Context, pager sursa.WebhookPager) ([]sursa.Webhook, error) {
	rows, err := pager.Next(ctx)
	if pager.HasStarted() || !IsListRefused(err) {
		return rows, err
	}
	if _, feedErr := l.api.Organisation(ctx); feedErr != nil {
		return nil, err
	}
	rows, err = pager.Next(ctx)
	if IsListRefused(err) {
		return nil, fmt.Errorf("%w: %w", ErrNoList, err)
	}
	return rows, err
}

// IsListRefused tells whether a page failed as it would if there were no list.
func IsListRefused(err error) bool {
	return sursa.HasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

// withURL returns the webhooks with a URL, from a list within [MaxAge] and this run's own writes, and when that list ended.
// With [ErrNoList] it still returns those that this run knows.
func (inv *Inventory) withURL(ctx context.Context, webhookURL string) (found []sursa.Webhook, listedAt time.Time, err error) {
	beganAt, endedAt, err := inv.list.completeSince(ctx, inv.oldestUsable())
	if errors.Is(err, ErrNoList) {
		return inv.records.existing(time.Time{}, hasURL(webhookURL)), inv.API.Local.Now(), err
	}
	if err != nil {
		return nil, endedAt, err
	}
	return inv.records.existing(beganAt, hasURL(webhookURL)), endedAt, nil
}
