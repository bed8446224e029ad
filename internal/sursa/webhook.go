package sursa

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// The statuses that a webhook is known to have.
const (
	StatusActive   = "active"
	StatusPaused   = "paused"
	StatusDisabled = "disabled"
)

const webhooksPath = "/v1/webhooks"

func webhookPath(id ID) string { return webhooksPath + "/" + id.escaped() }

// Settings are the parts of a webhook that its owner chooses.
type Settings struct {
	URL         string   `json:"url"`
	Description string   `json:"description"`
	Events      []string `json:"events"`
	Payload     string   `json:"payload"`
}

// EventSet returns the events sorted and without repeats.
func (s Settings) EventSet() []string { return slices.Compact(slices.Sorted(slices.Values(s.Events))) }

// DeliveryKey is the same for two webhooks that send the same deliveries to the same place.
func (s Settings) DeliveryKey() string {
	return fmt.Sprintf("%q %q %q", CanonicalURL(s.URL), s.EventSet(), s.Payload)
}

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

// Registration is a new webhook. It must be saved even if it comes with Trouble.
type Registration struct {
	Webhook
	Secret  string // empty only with Trouble
	Trouble error
}

type registered struct {
	ID     ID     `json:"id"`
	Secret string `json:"secret"`
}

func (r registered) check() error { return require("id", r.ID != "") }

// CreateWebhook registers a webhook.
func (c *Client) CreateWebhook(ctx context.Context, settings Settings) (Registration, error) {
	create := call{
		method: http.MethodPost, path: webhooksPath, body: jsonBody(settings),
		assumption: "webhook-object", showsSecret: true, private: urlCredentials(settings.URL),
	}
	body, err := c.send(ctx, create)
	if err != nil {
		return Registration{}, err
	}
	// The id and the secret are read on their own, so that no other field can cost them.
	vital, err := decode[registered](c, create, body)
	if vital.ID == "" {
		return Registration{}, fmt.Errorf("%w; %w", err, ErrInDoubt)
	}
	made := Registration{Secret: vital.Secret}
	made.Webhook, made.Trouble = decode[Webhook](c, create, body)
	made.ID = vital.ID
	c.directory.noteWrite(made.ID, settings.URL)

	if made.Secret == "" {
		// A replay may leave the secret out. Nobody has that one, so it needs no overlap.
		ctx, release := c.withGrace(ctx)
		defer release()
		rotation, err := c.RotateSecret(ctx, made.ID, 0, "")
		made.Secret, made.Trouble = rotation.Secret, errors.Join(made.Trouble, err)
		made.RotatedAt.Value = rotation.RotatedAt
	}
	return made, nil
}

// Webhook reads a webhook afresh. It returns [ErrGone] for one that was deleted.
func (c *Client) Webhook(ctx context.Context, id ID) (Webhook, error) {
	webhook, err := fetch[Webhook](ctx, c, call{method: http.MethodGet, path: webhookPath(id), assumption: "read"})
	return webhook, c.confirmGone(ctx, id, err)
}

// UpdateWebhook sends the settings that differ, if any do.
func (c *Client) UpdateWebhook(ctx context.Context, id ID, from, to Settings) error {
	var patch struct {
		URL         *string  `json:"url,omitempty"`
		Description *string  `json:"description,omitempty"`
		Events      []string `json:"events,omitempty"`
		Payload     *string  `json:"payload,omitempty"`
	}
	if CanonicalURL(to.URL) != CanonicalURL(from.URL) {
		patch.URL = &to.URL
	}
	if to.Description != from.Description {
		patch.Description = &to.Description
	}
	if !slices.Equal(to.EventSet(), from.EventSet()) {
		patch.Events = to.Events
	}
	if to.Payload != from.Payload {
		patch.Payload = &to.Payload
	}
	body := jsonBody(patch)
	if string(body) == "{}" {
		return nil
	}
	c.directory.noteWrite(id, to.URL)
	_, err := c.send(ctx, call{
		method: http.MethodPatch, path: webhookPath(id), body: body,
		private: append(urlCredentials(from.URL), urlCredentials(to.URL)...),
	})
	return err
}

// DeleteWebhook succeeds for a webhook that is gone already.
func (c *Client) DeleteWebhook(ctx context.Context, id ID) error {
	c.directory.noteWrite(id, "")
	_, err := c.send(ctx, call{method: http.MethodDelete, path: webhookPath(id)})
	if err = c.confirmGone(ctx, id, err); errors.Is(err, ErrGone) {
		return nil
	}
	return err
}

// ErrDisabled refuses to resume a webhook whose receiver asked for no more deliveries.
var ErrDisabled = errors.New("the webhook is disabled, because its receiver answered 410; only a new webhook gets deliveries again")

// ResumeIfPaused resumes a webhook that is paused at this moment, and tells whether it was.
func (c *Client) ResumeIfPaused(ctx context.Context, id ID) (bool, error) {
	switch webhook, err := c.Webhook(ctx, id); {
	case err != nil:
		return false, err
	case webhook.Status == StatusDisabled:
		return false, ErrDisabled
	case webhook.Status != StatusPaused:
		return false, nil
	}
	_, err := c.send(ctx, c.actOn(id, "/resume"))
	return err == nil, err
}

// actOn describes a POST below a webhook, which outdates what the client knows of it.
func (c *Client) actOn(id ID, subpath string) call {
	c.directory.noteWrite(id, "")
	return call{method: http.MethodPost, path: webhookPath(id) + subpath, body: []byte("{}")}
}

// WebhookFilter selects webhooks. Empty fields select all.
type WebhookFilter struct {
	Status string
	Event  TypePattern
}

// Webhooks lists webhooks afresh.
func (c *Client) Webhooks(ctx context.Context, filter WebhookFilter) ([]Webhook, error) {
	found, err := newPager[Webhook](c, webhooksPath, "webhook-object", url.Values{}).collect(ctx, selection[Webhook]{
		keep: func(w Webhook) bool {
			return (filter.Status == "" || strings.EqualFold(filter.Status, w.Status)) &&
				(filter.Event == "" || slices.ContainsFunc(w.Events, filter.Event.matches))
		},
	})
	return found.Rows, err
}
