package sursa

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// APIError is a reply that is not 2xx, or not JSON. Its text is free of secrets.
type APIError struct {
	Call      string
	Status    int
	Message   string
	Field     string // the request field at fault, if Sursa named one
	RequestID string
	isJSON    bool // a proxy's page is not
}

func (e *APIError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("%s answered %d %s", e.Call, e.Status, http.StatusText(e.Status)))
	if e.Message != "" {
		text += ": " + e.Message
	}
	if e.RequestID != "" {
		text += " (request id " + e.RequestID + ")"
	}
	return text
}

type errorBody struct{ Code, Message, Field string }

// parseErrorBody returns what it can: whatever the body's shape, the status is worth reporting.
func parseErrorBody(body []byte) errorBody {
	var wire struct{ Error errorBody }
	_ = json.Unmarshal(body, &wire)
	return wire.Error
}

// checkReply returns nil for a success. A proxy's login page comes with a 200 too, and must not pass for one.
func (c *Client) checkReply(call call, reply transport.Reply) error {
	isEmpty := len(bytes.TrimSpace(reply.Body)) == 0
	isJSON := json.Valid(reply.Body)
	if reply.Status/100 == 2 && (isEmpty || isJSON) {
		return nil
	}
	told := parseErrorBody(reply.Body)
	e := &APIError{
		Call:      call.String(),
		Status:    reply.Status,
		Message:   c.scrubberFor(call).Text(told.Message),
		Field:     told.Field,
		RequestID: c.Scrubber().Known(reply.Header.Get("X-Request-Id")),
		isJSON:    isJSON,
	}
	switch {
	case e.Status/100 == 3:
		e.Message = "redirects are not followed, so that the API key stays with the endpoint; set the endpoint to the final address"
	case !isJSON && !isEmpty:
		e.Message = "the reply is not JSON, so a proxy or a wrong endpoint may have answered"
	}
	return e
}

// HasStatus tells whether an error is a reply with one of the statuses.
func HasStatus(err error, statuses ...int) bool {
	reply, ok := errors.AsType[*APIError](err)
	return ok && slices.Contains(statuses, reply.Status)
}

// IsFromAPI tells whether the API itself answered, as opposed to a proxy or nobody.
func IsFromAPI(err error) bool {
	reply, ok := errors.AsType[*APIError](err)
	return ok && reply.isJSON
}

// IsNotFound tells whether the API itself answered 404. That alone is too little to forget a webhook by.
func IsNotFound(err error) bool { return IsFromAPI(err) && HasStatus(err, http.StatusNotFound) }

// IsUnauthorized tells whether the key was refused.
func IsUnauthorized(err error) bool {
	return HasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
}

// ShapeError is a 2xx reply that breaks an assumption about the API.
type ShapeError struct{ Call, Assumption, Problem string }

func (e *ShapeError) Error() string {
	if e.Assumption == "" {
		return fmt.Sprintf("the reply to %s is not as Sursa documents it: %s", e.Call, e.Problem)
	}
	return fmt.Sprintf("the reply to %s does not fit the API assumption %q: %s", e.Call, e.Assumption, e.Problem)
}

// LastingError is one that trying again does not mend.
type LastingError string

func (e LastingError) Error() string { return string(e) }

// MayPass tells whether an error is worth trying again as it is. It is the one place that says so.
func MayPass(err error) bool {
	_, isLasting := errors.AsType[LastingError](err)
	_, isMisfit := errors.AsType[*ShapeError](err)
	if isLasting || isMisfit || errors.Is(err, transport.ErrReplyTooLarge) {
		return false
	}
	reply, isReply := errors.AsType[*APIError](err)
	if !isReply {
		return true
	}
	isProxyPage := !reply.isJSON && reply.Status/100 != 3 && !IsUnauthorized(err)
	return isProxyPage || transport.IsTransient(reply.Status)
}
