package sursa

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// The statuses that a webhook is assumed to have.
const (
	StatusActive   = "active"
	StatusPaused   = "paused"
	StatusDisabled = "disabled"
)

// WebhookStatuses lists them.
var WebhookStatuses = []string{StatusActive, StatusPaused, StatusDisabled}

const webhooksPath = "/v1/webhooks"

func webhookPath(id ID) string { return webhooksPath + "/" + id.escaped() }

// Webhook is a registered webhook, without its secret.
type Webhook struct {
	Settings
	RotationTimes
	ID        ID        `json:"id"`
	Status    string    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
}

func (w Webhook) rowID() ID { return w.ID }

func (w Webhook) check() error {
	return errors.Join(require("id", w.ID != ""), require("url", w.URL != ""), require("events", w.Events != nil),
		require("payload", w.Payload != ""), require("status", w.Status != ""), require("created_at", !w.CreatedAt.IsZero()))
}

// SecretSince returns when the current secret was issued: at the last rotation, or else at registration.
func (w Webhook) SecretSince() time.Time {
	if duration.IsLater(w.RotatedAt.Value, w.CreatedAt) {
		return w.RotatedAt.Value
	}
	return w.CreatedAt
}

// OldestFirst orders webhooks so that a new one moves no other.
func OldestFirst(a, b Webhook) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
}

// Registration is a new webhook. It must be saved even if it comes with a Problem.
type Registration struct {
	Webhook
	Secret  string // empty only with a Problem
	Problem error
}

// registered is read on its own, so that no other field can cost the id or the secret.
type registered struct {
	ID     ID     `json:"id"`
	Secret string `json:"secret"`
}

func (r registered) check() error { return require("id", r.ID != "") }

// CreateWebhook registers a webhook.
func (c *Client) CreateWebhook(ctx context.Context, settings Settings) (Registration, error) {
	graceful, release := transport.WithGrace(ctx)
	defer release()
	create := call{
		method: http.MethodPost, path: webhooksPath, body: jsonBody(settings),
		assumption: "webhook-object", private: urlCredentials(settings.URL),
	}
	reply, err := c.transport.DoForSecret(ctx, c.prepare(create))
	if err != nil {
		return Registration{}, err
	}
	vital, err := decode[registered](c, create, reply.Body)
	if vital.ID == "" {
		return Registration{}, reply.Unusable(err)
	}
	made := Registration{Secret: vital.Secret}
	made.Webhook, made.Problem = decode[Webhook](c, create, reply.Body)
	if made.Problem != nil {
		made.ID, made.Settings = vital.ID, settings
	}

	if made.Secret == "" {
		// A replay may leave the secret out. Nobody has that one, so it needs no overlap.
		rotation, err := c.RotateSecret(graceful, RotationRequest{Before: made.Webhook})
		made.Secret, made.RotatedAt.Value = rotation.Secret, rotation.RotatedAt
		made.Problem = errors.Join(made.Problem, err)
	}
	c.directory.noteSettings(made.Webhook, true)
	return made, nil
}

// Webhook reads a webhook afresh.
func (c *Client) Webhook(ctx context.Context, id ID) (Webhook, error) {
	webhook, err := fetch[Webhook](ctx, c, call{method: http.MethodGet, path: webhookPath(id), assumption: "read"})
	if err != nil {
		return Webhook{}, c.confirmNotFound(ctx, id, err)
	}
	c.directory.noteRead(webhook)
	return webhook, nil
}

// UpdateWebhook sends the settings that differ, if any do, and returns those that Sursa then holds.
func (c *Client) UpdateWebhook(ctx context.Context, id ID, from, to Settings) (Settings, error) {
	changed := from.Differences(to)
	if len(changed) == 0 {
		return from, nil
	}
	patch := struct {
		Settings
		Description *string `json:"description,omitempty"` // "" clears it, so absent must differ from empty
	}{Settings: Settings{}.With(to, changed...)}
	if slices.Contains(changed, FieldDescription) {
		patch.Description = &to.Description
	}
	update := call{
		method: http.MethodPatch, path: webhookPath(id), body: jsonBody(patch),
		private: append(urlCredentials(from.URL), urlCredentials(to.URL)...),
	}
	c.directory.noteAction(id)
	body, err := c.send(ctx, update)
	if err != nil {
		return Settings{}, err
	}
	// The reply is not assumed to hold the webhook, but saves a read if it does.
	updated, err := decode[Webhook](c, update, body)
	if err != nil {
		hasChanged := func(read Webhook) bool { return len(read.Differences(from)) > 0 }
		updated, err = c.readClaimed(ctx, SavedWebhook{ID: id, WrittenAt: c.Now()}, hasChanged)
	}
	if err != nil {
		return Settings{}, err
	}
	c.directory.noteSettings(updated, false)
	return updated.Settings, nil
}

// DeleteWebhook succeeds for a webhook that is gone already. Call [Client.ConfirmOwner] first.
func (c *Client) DeleteWebhook(ctx context.Context, id ID) error {
	_, deleteErr := c.send(ctx, call{method: http.MethodDelete, path: webhookPath(id)})
	var err error
	// A repeated delete gets a 404, while reads may still show the webhook.
	waitErr := c.AwaitReads(ctx, c.Now(), func() bool {
		err = c.confirmNotFound(ctx, id, deleteErr)
		return !errors.Is(err, errStillHasLog)
	})
	if err != nil && !errors.Is(err, ErrNotFoundForKey) {
		return cmp.Or(waitErr, err)
	}
	c.directory.noteDeletion(id)
	return nil
}

// ErrDisabled refuses to resume a webhook whose receiver asked for no more deliveries.
var ErrDisabled = errors.New("the webhook is disabled, because its receiver answered 410; only a new webhook gets deliveries again")

// ResumeIfPaused resumes a webhook that is paused at this moment, and tells whether it was.
func (c *Client) ResumeIfPaused(ctx context.Context, id ID) (bool, error) {
	webhook, err := c.Webhook(ctx, id)
	if err != nil {
		return false, err
	}
	if webhook.Status == StatusDisabled {
		return false, ErrDisabled
	}
	if webhook.Status != StatusPaused {
		return false, nil
	}
	_, err = c.send(ctx, c.actOn(id, "/resume"))
	return err == nil, err
}

// actOn describes a POST below a webhook, which outdates what the client knows of it.
func (c *Client) actOn(id ID, subpath string) call {
	c.directory.noteAction(id)
	return call{method: http.MethodPost, path: webhookPath(id) + subpath, body: []byte("{}")}
}

// WebhookFilter selects webhooks. Empty fields select all.
type WebhookFilter struct {
	Status string
	Event  TypePattern
}

// Webhooks lists webhooks afresh, oldest first.
func (c *Client) Webhooks(ctx context.Context, filter WebhookFilter) (Listing[Webhook], error) {
	found, err := c.webhookPager().collect(ctx, selection[Webhook]{keep: acceptAny})
	if err != nil {
		return found, err
	}
	status := statusFilter{wanted: filter.Status, known: WebhookStatuses}
	found.Rows = slices.DeleteFunc(c.directory.withOwnWrites(found.Rows), func(w Webhook) bool {
		subscribes := filter.Event == "" || slices.ContainsFunc(w.Events, filter.Event.Matches)
		return !subscribes || !status.matches(w.Status)
	})
	slices.SortFunc(found.Rows, OldestFirst)
	found.UnknownStatuses = status.unknown
	return found, nil
}

func (c *Client) webhookPager() *pager[Webhook] {
	return newPager[Webhook](c, webhooksPath, "webhook-object", url.Values{})
}

// WebhookPages reads the list of webhooks only as far as the caller ranges.
func (c *Client) WebhookPages(ctx context.Context) iter.Seq2[Page[Webhook], error] {
	return c.webhookPager().pages(ctx)
}
