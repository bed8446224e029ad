package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// ErrReplyTooLarge means that a reply passed its call's limit.
var ErrReplyTooLarge = errors.New("the reply is too large")

var errAttemptTimeout = errors.New("the attempt timed out")

// wholeReply reads the body into the exchange within the attempt, so that one cut short is retried too.
type wholeReply struct {
	next    http.RoundTripper
	timeout time.Duration
	clock   *ServerClock
}

func (t wholeReply) RoundTrip(request *http.Request) (*http.Response, error) {
	attempt, cancel := context.WithTimeoutCause(request.Context(), t.timeout, errAttemptTimeout)
	defer cancel()
	response, err := t.read(request.WithContext(attempt))
	if err != nil && attempt.Err() != nil {
		return nil, context.Cause(attempt)
	}
	return response, err
}

func (t wholeReply) read(request *http.Request) (*http.Response, error) {
	sentAt := t.clock.Local.Now()
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	t.clock.set(response.Header, sentAt)

	ex := exchangeOf(request.Context())
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(ex.MaxReplyBytes)+1))
	if err != nil {
		return nil, fmt.Errorf("the reply was cut short: %w", err)
	}
	if len(body) > ex.MaxReplyBytes {
		return nil, fmt.Errorf("%w (over %d MiB)", ErrReplyTooLarge, ex.MaxReplyBytes>>20)
	}
	ex.reply = Reply{Status: response.StatusCode, Header: response.Header, Body: body, SentAt: sentAt}
	// Without Location, net/http has no redirect to parse, and so none to fail on or to quote.
	response.Header.Del("Location")
	return &http.Response{StatusCode: response.StatusCode, Header: response.Header, Body: http.NoBody}, nil
}
