package sursa

import (
	"context"
	"iter"
	"net/url"
)

// WebhookPager reads the list of webhooks one page at a time.
type WebhookPager struct{ *Pager[Webhook] }

// WebhookPager sends nothing.
func (c *Client) WebhookPager() WebhookPager {
	return WebhookPager{newPager[Webhook](c, webhooksPath, "webhook-object", url.Values{})}
}

// Next is [Pager.Next], and gives each webhook the time of its read.
func (p WebhookPager) Next(ctx context.Context) ([]Webhook, error) {
	if p.RowsRead() >= MaxRows {
		return nil, ErrTooManyRows
	}
	webhooks, err := p.Pager.Next(ctx)
	for i := range webhooks {
		webhooks[i].ReadAt = p.ReadAt()
	}
	return webhooks, err
}

// maxPasses bounds the reading of a list that keeps growing.
const maxPasses = 4

// EachWebhook gives every webhook once. An error ends it.
//
// If cursors are offsets, a webhook that is deleted between two pages makes the second skip another one, and nothing
// shows that. So a list of several pages is read again, until that brings nothing new.
func (c *Client) EachWebhook(ctx context.Context) iter.Seq2[Webhook, error] {
	return func(yield func(Webhook, error) bool) {
		given := map[ID]bool{}
		for range maxPasses {
			before := len(given)
			pages := 0
			for pager := c.WebhookPager(); !pager.IsDone(); pages++ {
				webhooks, err := pager.Next(ctx)
				if err != nil {
					yield(Webhook{}, err)
					return
				}
				for _, webhook := range webhooks {
					if !given[webhook.ID] && !yield(webhook, nil) {
						return
					}
					given[webhook.ID] = true
				}
			}
			if pages == 1 || len(given) == before {
				return
			}
		}
	}
}

// Webhooks reads the whole list.
func (c *Client) Webhooks(ctx context.Context) ([]Webhook, error) {
	all := []Webhook{}
	for webhook, err := range c.EachWebhook(ctx) {
		if err != nil {
			return nil, err
		}
		all = append(all, webhook)
	}
	return all, nil
}
