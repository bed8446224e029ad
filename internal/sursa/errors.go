package sursa

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// OutcomeUnknownError is the failure of a call that returns a secret, if Sursa may have acted on it.
type OutcomeUnknownError struct {
	Cause error
	// EffectBy is when the first attempt that may have taken effect had ended, on Sursa's clock.
	EffectBy time.Time
}

func (e *OutcomeUnknownError) Error() string {
	return e.Cause.Error() + "; the request may have taken effect"
}

func (e *OutcomeUnknownError) Unwrap() error { return e.Cause }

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

// IsTransient tells whether the call is worth repeating.
func (e *APIError) IsTransient() bool {
	isServerTrouble := e.Status >= 500 && e.Status != http.StatusNotImplemented
	return isServerTrouble || e.Status == http.StatusRequestTimeout || e.Status == http.StatusTooManyRequests
}

type errorBody struct{ Code, Message, Field string }

// parseErrorBody returns what it can: whatever the body's shape, the status is worth reporting.
func parseErrorBody(body []byte) errorBody {
	var wire struct{ Error errorBody }
	_ = json.Unmarshal(body, &wire)
	return wire.Error
}

func (c *Client) apiError(call call, response *http.Response, body []byte) *APIError {
	told := parseErrorBody(body)
	e := &APIError{
		Call:      call.String(),
		Status:    response.StatusCode,
		Message:   c.Scrub(told.Message, call.private...),
		Field:     told.Field,
		RequestID: Printable(c.scrubKnown(response.Header.Get("X-Request-Id"))),
		isJSON:    json.Valid(body),
	}
	switch {
	case e.Status/100 == 3:
		e.Message = "redirects are not followed, so that the API key stays with the endpoint; set the endpoint to the final address"
	case !e.isJSON && len(body) > 0:
		e.Message = "the reply is not JSON, so a proxy or a wrong endpoint may have answered"
	}
	return e
}

func hasStatus(err error, statuses ...int) bool {
	reply, ok := errors.AsType[*APIError](err)
	return ok && slices.Contains(statuses, reply.Status)
}

// IsFromAPI tells whether the API itself answered, as opposed to a proxy or nobody.
func IsFromAPI(err error) bool {
	reply, ok := errors.AsType[*APIError](err)
	return ok && reply.isJSON
}

// IsNotFound tells whether the API itself answered 404. That is too little to forget a webhook by: see [ErrDeleted].
func IsNotFound(err error) bool { return IsFromAPI(err) && hasStatus(err, http.StatusNotFound) }

// IsUnauthorized tells whether the key was refused.
func IsUnauthorized(err error) bool {
	return hasStatus(err, http.StatusUnauthorized, http.StatusForbidden)
}

// IsFinalResponse tells whether Sursa ran a request and this is its result, which its key will only replay.
func IsFinalResponse(err error) bool {
	if _, misfit := errors.AsType[*ShapeError](err); misfit {
		return true
	}
	return IsFromAPI(err) && hasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusInternalServerError)
}

// ShapeError is a 2xx reply that breaks an assumption about the API.
type ShapeError struct{ Call, Assumption, Problem string }

func (e *ShapeError) Error() string {
	if e.Assumption == "" {
		return fmt.Sprintf("the reply to %s is not as Sursa documents it: %s", e.Call, e.Problem)
	}
	return fmt.Sprintf("the reply to %s does not fit the API assumption %q: %s", e.Call, e.Assumption, e.Problem)
}
