package sursa

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Find returns the webhook that a user named by its id or its URL.
func (c *Client) Find(ctx context.Context, idOrURL string) (Webhook, error) {
	if LooksLikeURL(idOrURL) {
		return c.FindByURL(ctx, idOrURL)
	}
	return c.FindByID(ctx, idOrURL)
}

// FindAll is [Client.Find] for several names. It keeps their order, and returns each webhook once.
func (c *Client) FindAll(ctx context.Context, names []string) ([]Webhook, error) {
	found := make([]Webhook, len(names))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(singleReads)
	for i, name := range names {
		readers.Go(func() (err error) {
			found[i], err = c.Find(ctx, name)
			return err
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	seen := map[ID]bool{}
	return slices.DeleteFunc(found, func(webhook Webhook) bool {
		isRepeat := seen[webhook.ID]
		seen[webhook.ID] = true
		return isRepeat
	}), nil
}

// LooksLikeURL is generous, since a mistyped URL may hold a token, and errors quote ids.
func LooksLikeURL(text string) bool {
	hasHostAndPath := strings.Contains(text, "/") && strings.Contains(text, ".")
	return hasHostAndPath || strings.ContainsAny(text, "@?")
}

// FindByID takes an id as a user typed it.
func (c *Client) FindByID(ctx context.Context, text string) (Webhook, error) {
	id, err := ParseID(text)
	if err != nil {
		return Webhook{}, err
	}
	webhook, err := c.SharedWebhook(ctx, id)
	if err != nil && !errors.Is(err, ErrNotFoundForKey) {
		return Webhook{}, err
	}
	var read []Webhook
	if err == nil {
		read, id = []Webhook{webhook}, webhook.ID
	}
	for _, found := range c.directory.withOwnWrites(read) {
		if found.ID == id {
			return found, nil
		}
	}
	return Webhook{}, fmt.Errorf("no webhook has the id %q", id)
}

// FindByURL returns the one webhook that has a URL.
func (c *Client) FindByURL(ctx context.Context, text string) (Webhook, error) {
	if err := CheckWebhookURL(text); err != nil {
		return Webhook{}, fmt.Errorf("no webhook can have this url: %w", err)
	}
	found, err := c.WebhooksByURL(ctx, text)
	if err != nil {
		return Webhook{}, err
	}
	if len(found) == 0 {
		return Webhook{}, fmt.Errorf("no webhook has this url at %s (the path's letter case, a trailing slash and the query all count)", Host(text))
	}
	if len(found) > 1 {
		var ids []string
		for _, webhook := range found {
			ids = append(ids, string(webhook.ID))
		}
		return Webhook{}, fmt.Errorf("%d webhooks have this url at %s, so use one of their ids: %s", len(ids), Host(text), strings.Join(ids, ", "))
	}
	return found[0], nil
}
