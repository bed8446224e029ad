package receiver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// MadeUp describes an event that never happened.
type MadeUp struct {
	Type   string
	Data   json.RawMessage // a JSON object; nil for an example
	IsThin bool
	isTest bool
}

// madeUpBody has a delivery's fields in alphabetical order. So it survives a receiver
// that parses and rewrites it, and only the probe for that flaw fails.
type madeUpBody struct {
	APIVersion string          `json:"api_version"`
	CreatedAt  time.Time       `json:"created_at"`
	Data       json.RawMessage `json:"data,omitempty"`
	ID         string          `json:"id"`
	Object     madeUpObject    `json:"object"`
	OrgID      int             `json:"org_id"`
	Payload    string          `json:"payload"`
	Sequence   int64           `json:"sequence"`
	Test       bool            `json:"test"`
	Type       string          `json:"type"`
}

type madeUpObject struct {
	ID   json.RawMessage `json:"id"`
	Type string          `json:"type"`
}

func (m MadeUp) message(now time.Time) Message {
	kind, _, _ := strings.Cut(m.Type, ".")
	body := madeUpBody{
		APIVersion: "1.60.0", CreatedAt: now.UTC().Truncate(time.Second), OrgID: 1, Payload: "full", Test: m.isTest, Type: m.Type,
		ID:       "evt_" + strings.ReplaceAll(uuid.NewString(), "-", ""),
		Data:     m.Data,
		Object:   madeUpObject{ID: json.RawMessage("1"), Type: kind},
		Sequence: now.Unix(), // it grows, so that no receiver takes the event for a stale one
	}
	if body.Data == nil {
		body.Data = json.RawMessage(`{"id":1,"title":"An example"}`)
	}
	var about struct{ ID json.RawMessage }
	if json.Unmarshal(body.Data, &about) == nil && objectID.Match(about.ID) {
		body.Object.ID = about.ID
	}
	if m.IsThin {
		body.Payload, body.Data = "thin", nil
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // only Data could fail, and ParseData has checked it
	return Message{
		Delivery: verify.Delivery{EventID: body.ID, Type: body.Type, ID: body.Sequence, Sequence: body.Sequence},
		Body:     bytes.TrimSpace(encoded.Bytes()),
	}
}

var objectID = regexp.MustCompile(`^["\d]`)

// ParseData reads an event's data as a user saved it.
func ParseData(text []byte) (json.RawMessage, error) {
	var compact bytes.Buffer
	err := json.Compact(&compact, text)
	if syntax, isSyntax := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); isSyntax {
		line := 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d is not JSON: %w", line, syntax)
	}
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text; save it in that encoding")
	}
	if !bytes.HasPrefix(compact.Bytes(), []byte("{")) {
		return nil, errors.New(`it must hold one JSON object, such as {"id": 42, "title": "Hello"}`)
	}
	var whole struct {
		ID   string
		Data json.RawMessage
	}
	if json.Unmarshal(text, &whole) == nil && strings.HasPrefix(whole.ID, "evt_") && whole.Data != nil {
		return nil, errors.New("it holds a whole event; save just its data, or send the event with replay")
	}
	return compact.Bytes(), err
}

// SendMadeUp posts an event once, and returns its id.
func (s *Sender) SendMadeUp(ctx context.Context, event MadeUp) (sursa.ID, Answer) {
	m := event.message(s.Clock.Now())
	return sursa.ID(m.EventID), s.Post(ctx, m, never)
}
