package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// event is the part of an event that this receiver needs. Unknown types and fields are no error.
type event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	Sequence  int64     `json:"sequence"` // zero for an event from the feed, a replayed one included
	Test      bool      `json:"test"`
	Object    struct {
		Type string          `json:"type"`
		ID   json.RawMessage `json:"id"`
	} `json:"object"`
	Data json.RawMessage `json:"data"` // absent from a thin event

	raw []byte
}

func parseEvent(raw []byte) (event, error) {
	parsed := event{raw: raw}
	err := json.Unmarshal(raw, &parsed)
	return parsed, err
}

// isNewerThan goes by the time first, since a sequence counts only within one webhook.
// An event from the feed has none. Two of those come in the feed's order, so the later arrival is the newer.
func (e event) isNewerThan(held event) bool {
	if e.CreatedAt.Equal(held.CreatedAt) {
		return !e.isInDoubtWith(held) && e.Sequence >= held.Sequence
	}
	return e.CreatedAt.After(held.CreatedAt)
}

// isInDoubtWith is true of two events of the same second, when one was delivered and the other came from the feed.
func (e event) isInDoubtWith(held event) bool {
	return e.CreatedAt.Equal(held.CreatedAt) && (e.Sequence == 0) != (held.Sequence == 0)
}

// objectName is a safe file name for the thing that the event is about, such as card-42.
func (e event) objectName() string {
	name := e.Object.Type + "-" + strings.Trim(string(e.Object.ID), `"`)
	if safeName.MatchString(name) {
		return name
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
}
