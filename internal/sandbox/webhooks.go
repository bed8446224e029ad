package sandbox

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const (
	statusActive   = "active"
	statusPaused   = "paused"
	statusDisabled = "disabled"
)

type webhook struct {
	record
	settings
	secrets
	outbox
	id        wireID
	status    string
	createdAt time.Time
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
	*wireRotation
}

func (s *Server) showWebhook(w *webhook) *wireWebhook {
	return &wireWebhook{
		ID: w.id, URL: w.url.String(), Description: w.description, Events: w.events, Payload: w.payload,
		Status: w.status, CreatedAt: w.createdAt, Unforeseen: []int{1}, wireRotation: s.showRotation(w),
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
	next, err := s, c.decode(&body)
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

func (s *Server) createWebhook(c call) reply {
	given, refusal := settings{payload: "full"}.patched(c)
	if refusal != nil {
		return *refusal
	}
	w := &webhook{settings: given, status: statusActive, createdAt: s.now()}
	w.serial = s.nextSerial()
	w.id, w.secret = s.idFor("wh_", w.serial), newSecret()
	s.webhooks = append(s.webhooks, w)
	s.webhookByID[string(w.id)] = w

	shown := s.showWebhook(w)
	shown.Secret = w.secret
	return reply{status: http.StatusCreated, body: encode(shown)}
}

func (s *Server) listWebhooks(c call) reply { return page(c, s.webhooks, s.showWebhook) }

func (s *Server) readWebhook(_ call, w *webhook) reply { return ok(s.showWebhook(w)) }

func (s *Server) updateWebhook(c call, w *webhook) reply {
	next, refusal := w.patched(c)
	if refusal != nil {
		return *refusal
	}
	w.settings = next
	return ok(s.showWebhook(w))
}

func (s *Server) deleteWebhook(_ call, w *webhook) reply {
	w.status = statusDisabled // so that an attempt in flight starts no other
	w.stopTimer()
	delete(s.webhookByID, string(w.id))
	s.webhooks = slices.DeleteFunc(s.webhooks, func(other *webhook) bool { return other == w })
	return reply{status: http.StatusNoContent}
}

// Webhook is what a test can see of a webhook, including what the API never shows again.
type Webhook struct {
	ID, URL, Description, Payload, Status string
	Events                                []string
	Secrets                               []string // those that sign now, newest first
	Rotations                             int
}

// Webhooks returns every webhook, oldest first.
func (s *Server) Webhooks() []Webhook {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make([]Webhook, len(s.webhooks))
	for i, w := range s.webhooks {
		all[i] = Webhook{
			ID: string(w.id), URL: w.url.String(), Description: w.description, Payload: w.payload, Status: w.status,
			Events: slices.Sorted(slices.Values(w.events)), Secrets: w.validSecrets(s.now()), Rotations: w.rotations,
		}
	}
	return all
}
