package sandbox

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const (
	statusActive   = "active"
	statusPaused   = "paused"
	statusDisabled = "disabled"
)

type webhook struct {
	record
	condition
	outbox
	id          wireID
	createdAt   time.Time
	versions    []version // oldest first
	missesWrite bool      // see [Variations.LateFirstWrite]
}

// condition is the part of a webhook that changes, and that a replica may show late.
type condition struct {
	settings
	secrets
	status  string
	deleted bool
}

// settings are what create and update take.
type settings struct {
	url         *url.URL
	description string
	events      []string
	payload     string
}

// wireID is encoded as a JSON number when it is one.
type wireID string

func (id wireID) MarshalJSON() ([]byte, error) {
	if _, err := strconv.ParseInt(string(id), 10, 64); err == nil {
		return []byte(id), nil
	}
	return []byte(strconv.Quote(string(id))), nil
}

func (s *Server) idFor(prefix string, serial int64) wireID {
	if !s.options.StringIDs {
		prefix = ""
	}
	return wireID(prefix + strconv.FormatInt(serial, 10))
}

type wireWebhook struct {
	ID          wireID    `json:"id"`
	URL         string    `json:"url"`
	Description string    `json:"description"`
	Events      []string  `json:"events"`
	Payload     string    `json:"payload"`
	Status      string    `json:"status"`
	CreatedAt   time.Time `json:"created_at"`
	Secret      string    `json:"secret,omitempty"`
	Unforeseen  []int     `json:"sandbox_unknown_field"`
	ReceiverURL string    `json:"sandbox_receiver_url"` // keeps a confirmation away from the real receiver
	*wireRotation
}

// showWebhook returns nil for a webhook that the call cannot see.
func (s *Server) showWebhook(c call, w *webhook) *wireWebhook {
	seen := s.visible(c, w)
	if seen == nil {
		return nil
	}
	return &wireWebhook{
		ID: w.id, URL: seen.url.String(), Description: seen.description, Events: seen.events, Payload: seen.payload,
		Status: s.showStatus(seen.status), CreatedAt: s.showTime(c, w.createdAt), Unforeseen: []int{1}, wireRotation: s.showRotation(c, seen.secrets),
		ReceiverURL: s.receiverURL(c, w.id, seen.url),
	}
}

var eventName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// patched returns the settings with the fields of the call's body, or a refusal.
func (s settings) patched(c call) (settings, *reply) {
	var body struct {
		URL         *string  `json:"url"`
		Description *string  `json:"description"`
		Events      []string `json:"events"`
		Payload     *string  `json:"payload"`
	}
	next := s
	err := c.decode(&body)
	if err != nil {
		return s, new(invalid("", err.Error()))
	}
	if body.URL != nil {
		if next.url, err = publicURL(*body.URL); err != nil {
			return s, new(invalid("url", err.Error()))
		}
	}
	if body.Description != nil {
		next.description = *body.Description
	}
	if body.Payload != nil {
		next.payload = *body.Payload
	}
	if body.Events != nil && c.org.server.options.ExpandPatterns {
		body.Events = expandPatterns(body.Events)
	}
	if body.Events != nil {
		next.events = slices.Compact(slices.Sorted(slices.Values(body.Events)))
		slices.Reverse(next.events)
	}
	return next, next.refusal()
}

func (s settings) refusal() *reply {
	switch {
	case s.url == nil:
		return new(invalid("url", "url is required"))
	case s.payload != "full" && s.payload != "thin":
		return new(invalid("payload", "payload must be full or thin"))
	case len(s.events) == 0:
		return new(invalid("events", "events must name at least one event type"))
	}
	for _, name := range s.events {
		if !eventName.MatchString(name) {
			return new(invalid("events", notAnEventName(name)))
		}
	}
	return nil
}

func notAnEventName(name string) string {
	return fmt.Sprintf("%q is not an event type: types are lower-case words joined by dots, such as card.published; Sursa documents patterns only for reading the feed", name)
}

func (s *Server) store(w *webhook, given settings) {
	w.settings = given
	if s.options.Respell {
		w.settings = given.respelled()
	}
}

func (o *Organisation) add(w *webhook) {
	o.webhooks = append(o.webhooks, w)
	o.webhookByID[string(w.id)] = w
	o.server.replicate(w)
}

func (s *Server) createWebhook(c call) reply {
	given, refusal := settings{payload: "full"}.patched(c)
	if refusal != nil {
		return *refusal
	}
	w := &webhook{record: record{s.nextSerial()}, createdAt: s.now(), missesWrite: s.options.LateFirstWrite && !c.isAdmin}
	w.id = s.idFor("wh_", w.serial)
	w.status = statusActive
	w.secret = verify.NewSecret()
	if s.options.RotatedAtRegistration {
		w.rotatedAt = w.createdAt
	}
	s.store(w, given)
	c.org.add(w)

	shown := s.showWebhook(c, w)
	shown.Secret = w.secret
	return reply{status: http.StatusCreated, body: encode(shown)}
}

func (s *Server) listWebhooks(c call) reply {
	s.purge(c.org)
	return page(s, c, c.org.webhooks, func(w *webhook) *wireWebhook { return s.showWebhook(c, w) })
}

func (s *Server) readWebhook(c call, w *webhook) reply { return ok(s.showWebhook(c, w)) }

func (s *Server) updateWebhook(c call, w *webhook) reply {
	next, refusal := w.patched(c)
	if refusal != nil {
		return *refusal
	}
	s.store(w, next)
	return ok(s.showWebhook(c, w))
}

func (s *Server) deleteWebhook(c call, w *webhook) reply {
	w.deleted = true
	s.replicate(w)
	s.purge(c.org)
	return reply{status: http.StatusNoContent}
}
