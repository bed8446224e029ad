package sursa

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
)

// ErrNoList means that trying again cannot help. The list of webhooks is only assumed to exist.
var ErrNoList = errors.New("webhooks cannot be listed")

// directory serves many reads from one paged list, which it fetches only as far as readers need.
// When they wait for it is up to listpolicy.go.
type directory struct {
	client *Client
	pager  *pager[Webhook] // used only by the goroutine that fetches a page

	mu       sync.Mutex
	known    map[ID]Webhook
	written  map[ID]bool // this client set its settings or deleted it, so reads may be behind
	outdated map[ID]bool // this client changed it in any way, so known cannot stand in for a read
	created  map[ID]bool
	asked    map[ID]int      // in which place
	byURL    map[string][]ID // ids that have, or had, a canonical URL; nil until it is needed
	hasHit   bool
	pages    int
	fetching chan struct{} // closed when the page in flight has arrived
	ended    bool
	err      error
}

func newDirectory(c *Client) *directory {
	return &directory{
		client:   c,
		pager:    c.webhookPager(),
		known:    map[ID]Webhook{},
		written:  map[ID]bool{},
		outdated: map[ID]bool{},
		created:  map[ID]bool{},
		asked:    map[ID]int{},
	}
}

// SharedWebhook is like [Client.Webhook], but may answer from what this client has read before.
// Absence from the list proves nothing, so it ends in a single read.
func (c *Client) SharedWebhook(ctx context.Context, id ID) (Webhook, error) {
	if webhook, found := c.directory.await(ctx, id); found {
		return webhook, nil
	}
	return c.Webhook(ctx, id)
}

func (d *directory) await(ctx context.Context, id ID) (Webhook, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	rank, wasAsked := d.asked[id]
	if !wasAsked {
		rank = len(d.asked) + 1
		d.asked[id] = rank
	}
	for !d.outdated[id] {
		if webhook, found := d.known[id]; found {
			d.hasHit = d.hasHit || !wasAsked
			return webhook, true
		}
		choice := demand{rank: rank, asked: len(d.asked), pages: d.pages, hasHit: d.hasHit}.choose()
		if d.ended || !choice.fetchPage {
			break
		}
		arrived := d.fetchPage(ctx)
		if !choice.waitForPage || d.wait(ctx, arrived) != nil {
			break
		}
	}
	return Webhook{}, false
}

// wait lets go of the lock until a page has arrived.
func (d *directory) wait(ctx context.Context, arrived <-chan struct{}) error {
	d.mu.Unlock()
	defer d.mu.Lock()
	select {
	case <-arrived:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fetchPage makes sure that a page is in flight. The page is everyone's, so it outlives its caller.
func (d *directory) fetchPage(ctx context.Context) <-chan struct{} {
	if d.fetching != nil {
		return d.fetching
	}
	d.fetching = make(chan struct{})
	go func() {
		rows, err := d.readPage(context.WithoutCancel(ctx))
		d.mu.Lock()
		defer d.mu.Unlock()
		for _, webhook := range rows {
			d.remember(webhook)
			d.hasHit = d.hasHit || d.asked[webhook.ID] > 0
		}
		d.pages++
		d.ended = err != nil || d.pager.done
		d.err = err
		close(d.fetching)
		d.fetching = nil
	}()
	return d.fetching
}

// readPage concludes that there is no list only if its first page is refused twice while the
// documented feed works in between, because that conclusion switches the duplicate check off.
func (d *directory) readPage(ctx context.Context) ([]Webhook, error) {
	if len(d.pager.seen) >= MaxRows {
		return nil, ErrTooManyRows
	}
	rows, err := d.pager.next(ctx)
	if d.pager.hasStarted() || !isNotOffered(err) {
		return rows, err
	}
	if _, feedErr := d.client.send(ctx, call{method: http.MethodGet, path: eventsPath, query: pageQuery(1)}); feedErr != nil {
		return nil, err
	}
	rows, err = d.pager.next(ctx)
	if isNotOffered(err) {
		return nil, fmt.Errorf("%w: %w", ErrNoList, err)
	}
	return rows, err
}

func isNotOffered(err error) bool {
	return hasStatus(err, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

// remember keeps a read, unless one of this client's writes may be newer.
func (d *directory) remember(webhook Webhook) {
	if !d.written[webhook.ID] {
		d.put(webhook)
	}
}

func (d *directory) put(webhook Webhook) {
	d.known[webhook.ID] = webhook
	if d.byURL == nil {
		return
	}
	canonical := CanonicalURL(webhook.URL)
	if !slices.Contains(d.byURL[canonical], webhook.ID) {
		d.byURL[canonical] = append(d.byURL[canonical], webhook.ID)
	}
}

func (d *directory) noteRead(webhook Webhook) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.remember(webhook)
}

// urlOf returns "" for a webhook that has not been read.
func (d *directory) urlOf(id ID) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.known[id].URL
}

// WebhooksByURL returns the webhooks with a URL, in any equivalent spelling, from the shared list
// and this client's own writes. With [ErrNoList] it still returns those that this client knows.
func (c *Client) WebhooksByURL(ctx context.Context, webhookURL string) ([]Webhook, error) {
	d := c.directory
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.awaitEnd(ctx); err != nil && !errors.Is(err, ErrNoList) {
		return nil, err
	}
	if d.byURL == nil {
		d.byURL = map[string][]ID{}
		for _, webhook := range d.known {
			d.put(webhook)
		}
	}
	canonical := CanonicalURL(webhookURL)
	var found []Webhook
	for _, id := range d.byURL[canonical] {
		if webhook, exists := d.known[id]; exists && CanonicalURL(webhook.URL) == canonical {
			found = append(found, webhook)
		}
	}
	slices.SortFunc(found, OldestFirst)
	return found, d.err
}

// SharedWebhooks returns the whole shared list, in no order.
func (c *Client) SharedWebhooks(ctx context.Context) ([]Webhook, error) {
	d := c.directory
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.awaitEnd(ctx); err != nil {
		return nil, err
	}
	return slices.Collect(maps.Values(d.known)), nil
}

func (d *directory) awaitEnd(ctx context.Context) error {
	for !d.ended {
		if err := d.wait(ctx, d.fetchPage(ctx)); err != nil {
			return err
		}
	}
	return d.err
}
