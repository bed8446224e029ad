package sursa

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
)

// singleReads is how many webhooks are read one by one before the list is worth starting.
// It equals Terraform's default parallelism, so the first page arrives with the first reads.
const singleReads = 10

// directory serves many reads from one paged list, which it fetches only as far as readers need.
type directory struct {
	client *Client
	pager  *pager[Webhook] // used only by the goroutine that fetches a page

	mu       sync.Mutex
	known    map[ID]Webhook
	byURL    map[string]map[ID]bool // ids that have, or had, a canonical URL
	written  map[ID]bool            // changed by this client, so never served from known
	asked    map[ID]bool
	hasHit   bool // a page held a webhook that was asked for
	pages    int
	fetching chan struct{} // closed when the page in flight has arrived
	ended    bool
	err      error
}

func (d *directory) init(c *Client) {
	d.client, d.pager = c, newPager[Webhook](c, webhooksPath, "webhook-object", url.Values{})
	d.known, d.byURL, d.written, d.asked = map[ID]Webhook{}, map[string]map[ID]bool{}, map[ID]bool{}, map[ID]bool{}
}

// SharedWebhook is like [Client.Webhook], but may answer from what this client has read before.
// Absence from the list proves nothing, so it ends in a single read.
func (c *Client) SharedWebhook(ctx context.Context, id ID) (Webhook, error) {
	d := &c.directory
	if webhook, found := d.await(ctx, id); found {
		return webhook, nil
	}
	webhook, err := c.Webhook(ctx, id)
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.known[id] = webhook
	}
	return webhook, err
}

func (d *directory) await(ctx context.Context, id ID) (Webhook, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	isFirstAsk := !d.asked[id]
	d.asked[id] = true
	rank := len(d.asked)
	for !d.written[id] {
		if webhook, found := d.known[id]; found {
			d.hasHit = d.hasHit || isFirstAsk
			return webhook, true
		}
		if d.ended || rank < singleReads {
			break
		}
		arrived := d.fetchPage(ctx)
		if rank == singleReads || d.pages >= d.patience() || d.wait(ctx, arrived) != nil {
			break
		}
	}
	return Webhook{}, false
}

// patience is how many pages readers wait for before they read singly again. A page takes about
// as long as a round of single reads, so a small configuration in a large account gives up early.
func (d *directory) patience() int {
	if !d.hasHit {
		return 2
	}
	return 4 + len(d.asked)/singleReads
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
			d.known[webhook.ID] = webhook
			d.index(webhook.ID, webhook.URL)
			d.hasHit = d.hasHit || d.asked[webhook.ID]
		}
		d.pages++
		d.ended, d.err = err != nil || d.pager.done, err
		close(d.fetching)
		d.fetching = nil
	}()
	return d.fetching
}

// readPage concludes that there is no list only if its first page is refused twice while the
// documented feed works in between, because that conclusion switches the duplicate check off.
func (d *directory) readPage(ctx context.Context) ([]Webhook, error) {
	rows, err := d.pager.next(ctx)
	if len(d.pager.seen) > 0 || !isNotOffered(err) || d.client.probe(ctx, eventsPath) != nil {
		return rows, err
	}
	if rows, err = d.pager.next(ctx); isNotOffered(err) {
		err = fmt.Errorf("%w: %w", ErrNoList, err)
	}
	return rows, err
}

func isNotOffered(err error) bool {
	if reply, ok := errors.AsType[*APIError](err); ok {
		return reply.Status == http.StatusNotFound || reply.Status == http.StatusMethodNotAllowed || reply.Status == http.StatusNotImplemented
	}
	misfit, ok := errors.AsType[*ShapeError](err)
	return ok && misfit.Assumption == pagingAssumption
}

func (d *directory) index(id ID, webhookURL string) {
	canonical := CanonicalURL(webhookURL)
	if d.byURL[canonical] == nil {
		d.byURL[canonical] = map[ID]bool{}
	}
	d.byURL[canonical][id] = true
}

// noteWrite outdates a webhook's entry. It takes the URL that the write gives the webhook, if any.
func (d *directory) noteWrite(id ID, webhookURL string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written[id] = true
	if webhookURL != "" {
		d.index(id, webhookURL)
	}
}

// HasWritten tells whether this client has created or changed a webhook.
func (c *Client) HasWritten(id ID) bool {
	c.directory.mu.Lock()
	defer c.directory.mu.Unlock()
	return c.directory.written[id]
}

// ErrNoList means that trying again cannot help. The list of webhooks is only assumed to exist.
var ErrNoList = errors.New("webhooks cannot be listed")

// WebhooksByURL returns the webhooks with a URL, in any equivalent spelling. It shares the list too.
// With [ErrNoList] it still returns those that this client wrote.
func (c *Client) WebhooksByURL(ctx context.Context, webhookURL string) ([]Webhook, error) {
	canonical := CanonicalURL(webhookURL)
	ids, listErr := c.directory.idsAt(ctx, canonical)
	if listErr != nil && !errors.Is(listErr, ErrNoList) {
		return nil, listErr
	}
	var found []Webhook
	for _, id := range ids {
		switch webhook, err := c.SharedWebhook(ctx, id); {
		case errors.Is(err, ErrGone):
		case err != nil:
			return nil, err
		case CanonicalURL(webhook.URL) == canonical:
			found = append(found, webhook)
		}
	}
	return found, listErr
}

func (d *directory) idsAt(ctx context.Context, canonicalURL string) ([]ID, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for !d.ended {
		if err := d.wait(ctx, d.fetchPage(ctx)); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(maps.Keys(d.byURL[canonicalURL])), d.err
}
