package sursa

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/sursa/terraform-provider-sursa/internal/scrub"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// ID identifies a webhook, a delivery or an event. Sursa may send it as a number or a string.
type ID string

// JoinIDs puts a separator between ids.
func JoinIDs(ids []ID, separator string) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = string(id)
	}
	return strings.Join(texts, separator)
}

// ParseID reads an id as a user typed it.
func ParseID(text string) (ID, error) {
	id := strings.TrimSpace(text)
	// Escaping cannot keep these from changing the meaning of a path.
	if strings.Trim(id, "./") == "" {
		return "", fmt.Errorf("%q is not an id", text)
	}
	if strings.Contains(id, "://") || hasHostAndPath(id) {
		return "", errors.New("this takes an id, not a URL")
	}
	return ID(id), nil
}

// UnmarshalJSON keeps every digit of a number.
func (id *ID) UnmarshalJSON(data []byte) error {
	if _, err := strconv.ParseFloat(string(data), 64); err == nil {
		*id = ID(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}

func (id ID) escaped() string { return url.PathEscape(string(id)) }

// call describes one API operation.
type call struct {
	method, path string
	query        url.Values
	body         []byte
	assumption   string   // the one that gives the reply its shape; empty if that is documented
	key          string   // the idempotency key; random if empty
	webhookURLs  []string // that the body holds, and whose tokens messages must not repeat
}

func (c call) String() string { return c.method + " " + c.path }

// group sets the feed, the list, the delivery logs and the repairs apart from the other calls, since each may fail alone.
func (c call) group() string {
	if last := path.Base(c.path); c.query != nil || last == "test" || last == "redeliver" {
		return last
	}
	return ""
}

const (
	maxReplyBytes = 2 << 20
	maxPageBytes  = 16 << 20

	// MaxDescriptionBytes keeps a webhook well within that although JSON may spend six bytes on one.
	MaxDescriptionBytes = maxReplyBytes / 16
)

// prepare puts a call into the terms of HTTP.
func (c *Client) prepare(call call) transport.Call {
	prepared := transport.Call{
		Name: call.String(), Group: call.group(), Method: call.method, URL: c.config.Endpoint + call.path, Body: call.body, MaxReplyBytes: maxReplyBytes,
		Header: http.Header{"Authorization": {"Bearer " + c.config.APIKey}, "User-Agent": {c.config.UserAgent}, "Accept": {"application/json"}},
		Check:  func(reply transport.Reply) error { return c.checkReply(call, reply) },
		// An earlier run may have sent a chosen key, and that request may still be running.
		MayBeRunning: func(reply transport.Reply) bool {
			return call.key != "" || parseErrorBody(reply.Body).Code == "idempotency_in_progress"
		},
		Scrub: c.Scrubber().Text,
	}
	if call.query != nil { // only lists take one
		prepared.URL += "?" + call.query.Encode()
	}
	if call.query != nil || strings.HasPrefix(call.path, eventsPath) { // an event that a page can hold must be readable alone too
		prepared.MaxReplyBytes = maxPageBytes
	}
	if call.body != nil {
		prepared.Header.Set("Content-Type", "application/json")
	}
	if call.method == http.MethodPost {
		prepared.Header.Set("Idempotency-Key", cmp.Or(call.key, uuid.NewString()))
	}
	return prepared
}

// send makes a call and returns its 2xx reply.
func (c *Client) send(ctx context.Context, call call) (transport.Reply, error) {
	return c.transport.Do(ctx, c.prepare(call))
}

func jsonBody[T any](value T) []byte {
	body, _ := json.Marshal(value) // request bodies hold only strings and numbers
	return body
}

// shape is a reply that can tell whether it has the fields that the provider relies on.
type shape interface{ check() error }

func require(field string, present bool) error {
	if present {
		return nil
	}
	return fmt.Errorf("%s is missing", field)
}

// fetch makes a call and decodes its reply.
func fetch[T shape](ctx context.Context, c *Client, call call) (T, error) {
	reply, err := c.send(ctx, call)
	if err != nil {
		return *new(T), err
	}
	return decode[T](c, call, reply.Body)
}

func decode[T shape](c *Client, call call, body []byte) (T, error) {
	var value T
	err := json.Unmarshal(body, &value)
	if err == nil {
		err = value.check()
	}
	if err == nil {
		return value, nil
	}
	if len(bytes.TrimSpace(body)) == 0 {
		err = errors.New("it is empty")
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("it has an unexpected %s at %s", wrong.Value, path.Ext("."+wrong.Field)) // the rest names Go structs
	}
	return value, c.misfit(call, err)
}

func (c *Client) misfit(call call, problem error) error {
	return &ShapeError{Call: call.String(), Assumption: call.assumption, Problem: c.scrubberFor(call).Text(problem.Error())}
}

func (c *Client) scrubberFor(call call) scrub.Scrubber {
	scrubber := c.Scrubber()
	for _, webhookURL := range call.webhookURLs {
		scrubber = scrubber.WithURL(webhookURL)
	}
	return scrubber
}
