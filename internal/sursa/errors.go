package sursa

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

var (
	// ErrGone means that a webhook is certainly deleted.
	ErrGone = errors.New("the webhook no longer exists")
	// ErrInDoubt joins the error of a call that returns a secret, if Sursa may have acted on it.
	ErrInDoubt = errors.New("the request may have taken effect")
)

// APIError is a reply that is not 2xx, or not JSON. Its text is free of secrets.
type APIError struct {
	Call      string
	Status    int
	Code      string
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

func (c *Client) apiError(call call, response *http.Response, body []byte) *APIError {
	var wire struct {
		Error struct{ Code, Message, Field string }
	}
	_ = json.Unmarshal(body, &wire) // whatever the body's shape, the status is worth reporting
	e := &APIError{
		Call: call.String(), Status: response.StatusCode, isJSON: json.Valid(body),
		Code: wire.Error.Code, Field: wire.Error.Field, Message: c.scrub(wire.Error.Message, call.private...),
		RequestID: c.scrubKnown(response.Header.Get("X-Request-Id")),
	}
	switch {
	case e.Status/100 == 3:
		e.Message = "redirects are not followed, so that the API key stays with the endpoint; set the endpoint to the final address"
	case !e.isJSON && len(body) > 0:
		e.Message = "the reply is not JSON, so a proxy or a wrong endpoint may have answered"
	}
	return e
}

// IsNotFound tells whether the API itself answered 404. That is too little to forget a webhook by: see [ErrGone].
func IsNotFound(err error) bool {
	e, ok := errors.AsType[*APIError](err)
	return ok && e.Status == http.StatusNotFound && e.isJSON
}

// IsRejected tells whether Sursa itself will never give what a request asks for,
// as opposed to trouble with the key, the network or a proxy.
func IsRejected(err error) bool {
	if e, ok := errors.AsType[*APIError](err); ok {
		return e.isJSON && !e.IsTransient() && slices.Contains([]int{http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity}, e.Status)
	}
	_, misfit := errors.AsType[*ShapeError](err)
	return misfit
}

// ShapeError is a 2xx reply that breaks an assumption about the API.
type ShapeError struct{ Call, Assumption, Problem string }

func (e *ShapeError) Error() string {
	if e.Assumption == "" {
		return fmt.Sprintf("the reply to %s is not as Sursa documents it: %s", e.Call, e.Problem)
	}
	return fmt.Sprintf("the reply to %s does not fit the API assumption %q: %s", e.Call, e.Assumption, e.Problem)
}
