package sursa

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// Status is that of a webhook or a delivery, in lower case however Sursa spells it.
type Status string

// UnmarshalText drops the letter case.
func (s *Status) UnmarshalText(text []byte) error {
	*s = Status(bytes.ToLower(text))
	return nil
}

// The statuses that a webhook is assumed to have.
const (
	StatusActive   = "active"
	StatusPaused   = "paused"
	StatusDisabled = "disabled"
)

// WebhookStatuses lists them.
var WebhookStatuses = []string{StatusActive, StatusPaused, StatusDisabled}

// ReadLag is how long after a write a read is assumed to show, at most, what was there before.
const ReadLag = 6 * time.Second

const webhooksPath = "/v1/webhooks"

func webhookPath(id ID) string { return webhooksPath + "/" + id.escaped() }

// Webhook is a registered webhook, without its secret.
type Webhook struct {
	Settings
	RotationTimes
	ID        ID        `json:"id"`
	Status    Status    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
	// SandboxReceiverURL is no part of Sursa's API. The sandbox gives it, since its deliveries never go to the webhook's own URL.
	SandboxReceiverURL string `json:"sandbox_receiver_url"`

	// ReadAt is when the request left that brought this, on the local clock. It is zero in the reply to a write.
	ReadAt time.Time `json:"-"`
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

// SecretIssuedAt is [Webhook.SecretSince], or the zero time if Sursa reports no rotations.
func (w Webhook) SecretIssuedAt() time.Time {
	if !w.RotatedAt.Present {
		return time.Time{}
	}
	return w.SecretSince()
}

// OldestFirst orders webhooks so that a new one moves no other.
func OldestFirst(a, b Webhook) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
}

// Registration is a new webhook. It must be saved even if it comes with a Problem.
type Registration struct {
	Webhook
	Secret  string // a replayed reply may lack it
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
	create := call{
		method: http.MethodPost, path: webhooksPath, body: jsonBody(settings),
		assumption: "webhook-object", webhookURLs: []string{settings.URL},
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
		made.ID = vital.ID
		made.Settings = settings
	}
	return made, nil
}

// Webhook reads a webhook.
func (c *Client) Webhook(ctx context.Context, id ID) (Webhook, error) {
	read := call{method: http.MethodGet, path: webhookPath(id), assumption: "read"}
	reply, err := c.send(ctx, read)
	if err != nil {
		return Webhook{}, err
	}
	webhook, err := decode[Webhook](c, read, reply.Body)
	webhook.ReadAt = reply.SentAt
	return webhook, err
}

// UpdateWebhook sends the settings that differ. A [ShapeError] means only that the reply does not hold the webhook.
func (c *Client) UpdateWebhook(ctx context.Context, id ID, from, to Settings) (Webhook, error) {
	changed := from.Differences(to)
	patch := struct {
		Settings
		Description *string `json:"description,omitempty"` // "" clears it, so absent must differ from empty
	}{Settings: Settings{}.With(to, changed...)}
	if slices.Contains(changed, FieldDescription) {
		patch.Description = &to.Description
	}
	return fetch[Webhook](ctx, c, call{
		method: http.MethodPatch, path: webhookPath(id), body: jsonBody(patch),
		webhookURLs: []string{from.URL, to.URL},
	})
}

// DeleteWebhook deletes a webhook.
func (c *Client) DeleteWebhook(ctx context.Context, id ID) error {
	_, err := c.send(ctx, call{method: http.MethodDelete, path: webhookPath(id)})
	return err
}

// ResumeWebhook resumes a paused webhook.
func (c *Client) ResumeWebhook(ctx context.Context, id ID) error {
	_, err := c.send(ctx, post(id, "/resume"))
	return err
}

// post describes a POST below a webhook.
func post(id ID, subpath string) call {
	return call{method: http.MethodPost, path: webhookPath(id) + subpath, body: []byte("{}")}
}
