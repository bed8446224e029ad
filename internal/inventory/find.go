package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// ErrNoMatch means that this API key has no webhook with the id or the URL that was asked for.
var ErrNoMatch = errors.New("no webhook")

// Find returns the webhook that a user named by its id or its URL, as it was [MaxAge] ago at most.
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
	askedAt := inv.API.Local.Now()
	read, err := inv.listedOrRead(ctx, id, inv.oldestUsable())
	if errors.Is(err, ErrNotFoundForKey) {
		// Reads may not show a webhook yet that this run has just created.
		if own := inv.records.of(id); own.created != nil && own.isAheadOf(askedAt) {
			read = own.webhook
			err = nil
		}
	}
	if err != nil && !errors.Is(err, ErrNotFoundForKey) {
		return sursa.Webhook{}, err
	}
	webhook, exists := inv.records.corrected(read)
	if err != nil || !exists {
		return sursa.Webhook{}, fmt.Errorf("%w has the id %q", ErrNoMatch, id)
	}
	return webhook, nil
}

// findByURL returns the one webhook that has a URL.
func (inv *Inventory) findByURL(ctx context.Context, text string) (sursa.Webhook, error) {
	if err := sursa.CheckWebhookURL(text); err != nil {
		return sursa.Webhook{}, fmt.Errorf("no webhook can have this url: %w", err)
	}
	found, _, err := inv.withURL(ctx, text)
	if err == nil && len(found) == 0 { // something else in this apply may have made it a moment ago
		found, err = inv.listAfresh(ctx, hasURL(text))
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
	status := sursa.StatusFilter{Wanted: filter.Status, Known: sursa.WebhookStatuses}
	matching, err := inv.listAfresh(ctx, func(r *record) bool {
		subscribes := filter.Event == "" || slices.ContainsFunc(r.webhook.Events, filter.Event.Matches)
		return subscribes && status.Matches(r.webhook.Status)
	})
	slices.Sort(status.Unknown)
	return sursa.Listing[sursa.Webhook]{Rows: matching, UnknownStatuses: status.Unknown}, err
}

func (inv *Inventory) listAfresh(ctx context.Context, matches func(*record) bool) ([]sursa.Webhook, error) {
	beganAt := inv.API.Local.Now()
	for webhook, err := range inv.API.EachWebhook(ctx) {
		if err != nil {
			return nil, err
		}
		inv.records.noteRead(webhook)
	}
	return inv.records.existing(beganAt, matches), nil
}
