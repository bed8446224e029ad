package sandbox

import (
	"encoding/json"
	"net/http"
	"time"
)

// Snapshot is what a server once held for a webhook, kept beside a state file that refers to it.
type Snapshot struct {
	ID              string                     `json:"id"`
	URL             string                     `json:"url"`
	Description     string                     `json:"description"`
	Events          []string                   `json:"events"`
	Payload         string                     `json:"payload"`
	Status          string                     `json:"status"`
	CreatedAt       time.Time                  `json:"created_at"`
	RotatedAt       time.Time                  `json:"secret_rotated_at"`
	PreviousExpires time.Time                  `json:"previous_secret_expires_at"`
	Secrets         []string                   `json:"secrets"` // newest first
	Replies         map[string]json.RawMessage `json:"replies"` // by idempotency key
}

// Restore brings a webhook back as it was.
func (o *Organisation) Restore(saved Snapshot) error {
	address, err := publicURL(saved.URL)
	if err != nil {
		return err
	}
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	w := &webhook{id: wireID(saved.ID), createdAt: saved.CreatedAt, record: record{o.server.nextSerial()}}
	w.settings = settings{url: address, description: saved.Description, events: saved.Events, payload: saved.Payload}
	w.status = saved.Status
	w.secrets = secrets{secret: saved.Secrets[0], rotatedAt: saved.RotatedAt, previousExpires: saved.PreviousExpires}
	if len(saved.Secrets) > 1 {
		w.previous = saved.Secrets[1]
	}
	o.add(w)
	for key, body := range saved.Replies {
		o.replays.reserve(key, o.server.now()).reply = &reply{status: http.StatusOK, body: body}
	}
	return nil
}
