package receiver

import (
	"bytes"
	"cmp"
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

	// Each of these has a harmless default.
	ID        sursa.ID
	ObjectID  string
	Sequence  int64
	CreatedAt time.Time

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

// message is harmless to a receiver that ignores what is older than it holds. Its sequence is the lowest
// that there is, and its object is one that cannot exist, unless the data names one.
func (m MadeUp) message(now time.Time) Message {
	kind, _, _ := strings.Cut(m.Type, ".")
	random := strings.ReplaceAll(uuid.NewString(), "-", "")
	body := madeUpBody{
		APIVersion: "1.60.0",
		CreatedAt:  cmp.Or(m.CreatedAt, now).UTC().Truncate(time.Second),
		Data:       m.Data,
		ID:         cmp.Or(string(m.ID), "evt_"+random),
		Object:     madeUpObject{ID: objectNamedIn(m.Data, kind), Type: kind},
		OrgID:      1,
		Payload:    "full",
		Sequence:   cmp.Or(m.Sequence, 1),
		Test:       m.isTest,
		Type:       m.Type,
	}
	if m.ObjectID != "" {
		body.Object.ID, _ = json.Marshal(m.ObjectID) // any string can be
	}
	if body.Object.ID == nil {
		body.Object.ID = fmt.Appendf(nil, `"made-up-%s"`, random[:12])
	}
	if body.Data == nil {
		body.Data = fmt.Appendf(nil, `{%q:{"id":%s,"title":"An example"}}`, kind, body.Object.ID)
	}
	if m.IsThin {
		body.Payload = "thin"
		body.Data = nil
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

// NamesTwoObjects tells whether the data is about another object than ObjectID.
func (m MadeUp) NamesTwoObjects() bool {
	kind, _, _ := strings.Cut(m.Type, ".")
	inData := sursa.Object{RawID: objectNamedIn(m.Data, kind)}.ID()
	return m.ObjectID != "" && inData != "" && inData != m.ObjectID
}

var stringOrNumber = regexp.MustCompile(`^["\d]`)

// objectNamedIn returns the id in {"card": {"id": …}}, as Sursa shapes data, or else in {"id": …}. Without one it returns nil.
func objectNamedIn(data json.RawMessage, kind string) json.RawMessage {
	var outer, inner map[string]json.RawMessage
	_ = json.Unmarshal(data, &outer) // what is no object names nothing
	_ = json.Unmarshal(outer[kind], &inner)
	for _, id := range []json.RawMessage{inner["id"], outer["id"]} {
		if stringOrNumber.Match(id) {
			return id
		}
	}
	return nil
}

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
		return nil, errors.New(`it must hold one JSON object, such as {"card": {"id": "c1"}}`)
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

// testEvent has no type that a receiver acts on, even if it overlooks that the event is a test.
func (s *Sender) testEvent() Message {
	return MadeUp{Type: "webhook.test", isTest: true}.message(s.Clock.Now())
}
