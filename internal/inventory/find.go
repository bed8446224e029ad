package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// ErrNoMatch means that this API key has no webhook with the id or the URL that was asked for.
var ErrNoMatch = errors.New("no webhook")

// Find returns the webhook that a user named by its id or its URL.
func (inv *Inventory) Find(ctx context.Context, idOrURL string) (sursa.Webhook, error) {
	if sursa.LooksLikeURL(idOrURL) {
		return inv.findByURL(ctx, idOrURL)
	}
	return inv.findByID(ctx, idOrURL)
}

// findByID takes an id as a user typed it.
func (inv *Inventory) findByID(ctx context.Context, text string) (sursa.Webhook, error) {
	id, err := sursa.ParseID(text)
	if err != nil {
		return sursa.Webhook{}, err
	}
	webhook, err := inv.listedOrRead(ctx, id)
	if err != nil && !errors.Is(err, ErrNotFoundForKey) {
		return sursa.Webhook{}, err
	}
	// This run may have created a webhook that the read lacks, or deleted one that it shows.
	for _, found := range inv.list.withOwnWrites([]sursa.Webhook{webhook}) {
		if found.ID == cmp.Or(webhook.ID, id) {
			return found, nil
		}
	}
	return sursa.Webhook{}, fmt.Errorf("%w has the id %q", ErrNoMatch, id)
}

// findByURL returns the one webhook that has a URL.
func (inv *Inventory) findByURL(ctx context.Context, text string) (sursa.Webhook, error) {
	if err := sursa.CheckWebhookURL(text); err != nil {
		return sursa.Webhook{}, fmt.Errorf("no webhook can have this url: %w", err)
	}
	found, err := inv.list.withURL(ctx, text)
	if err == nil && len(found) == 0 { // something else in this apply may have made it since the shared list was read
		all, listErr := inv.List(ctx, Filter{})
		found, err = slices.DeleteFunc(all.Rows, func(w sursa.Webhook) bool { return !sursa.SameURL(w.URL, text) }), listErr
	}
	if err != nil {
		return sursa.Webhook{}, err
	}
	if len(found) == 0 {
		return sursa.Webhook{}, fmt.Errorf("%w has this url at %s (the path's letter case, a trailing slash and the query all count)", ErrNoMatch, sursa.Host(text))
	}
	if len(found) > 1 {
		var ids []string
		for _, webhook := range found {
			ids = append(ids, string(webhook.ID))
		}
		return sursa.Webhook{}, fmt.Errorf("%d webhooks have this url at %s, so use one of their ids: %s", len(ids), sursa.Host(text), strings.Join(ids, ", "))
	}
	return found[0], nil
}

// Filter selects webhooks. Empty fields select all.
type Filter struct {
	Status string
	Event  sursa.TypePattern
}

// List reads the whole list afresh, and returns the matching webhooks, oldest first.
func (inv *Inventory) List(ctx context.Context, filter Filter) (sursa.Listing[sursa.Webhook], error) {
	all, err := inv.API.Webhooks(ctx)
	status := sursa.StatusFilter{Wanted: filter.Status, Known: sursa.WebhookStatuses}
	matching := slices.DeleteFunc(inv.list.withOwnWrites(all), func(w sursa.Webhook) bool {
		subscribes := filter.Event == "" || slices.ContainsFunc(w.Events, filter.Event.Matches)
		return !subscribes || !status.Matches(w.Status)
	})
	slices.SortFunc(matching, sursa.OldestFirst)
	return sursa.Listing[sursa.Webhook]{Rows: matching, UnknownStatuses: status.Unknown}, err
}
