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

// isOlderThan goes by the time, since a sequence counts only within one webhook.
func (e event) isOlderThan(other event) bool {
	if e.CreatedAt.Equal(other.CreatedAt) {
		return e.Sequence != 0 && e.Sequence < other.Sequence
	}
	return e.CreatedAt.Before(other.CreatedAt)
}

// objectName is a safe file name for the thing that the event is about, such as card-42.
func (e event) objectName() string {
	name := e.Object.Type + "-" + strings.Trim(string(e.Object.ID), `"`)
	if safeName.MatchString(name) {
		return name
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
}
