package forward

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const (
	answerTimeout = 10 * time.Second // as long as Sursa waits
	postRetries   = 3
	maxPause      = 5 * time.Minute // that a receiver may ask for
)

// ParseTarget reads the URL of a receiver. Its errors never quote the text, which may hold a token.
func ParseTarget(text string) (*url.URL, error) {
	target, err := url.Parse(strings.TrimSpace(text))
	if err != nil || !sursa.IsHTTP(target) {
		return nil, errors.New("it must be a URL with its scheme, such as http://localhost:8080/sursa")
	}
	return target, nil
}

// Receiver posts signed events to one URL. It has an HTTP client of its own, which never sees the API key.
type Receiver struct {
	target  string
	keyring *verify.Keyring
	clock   transport.Clock
	say     func(string)
	http    *retryablehttp.Client
}

// NewReceiver returns a receiver, which tells say of each wait.
func NewReceiver(target *url.URL, keyring *verify.Keyring, clock transport.Clock, say func(string)) *Receiver {
	r := &Receiver{target: target.String(), keyring: keyring, clock: clock, say: say}
	r.http = &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     http.DefaultTransport.(*http.Transport).Clone(), // nothing else may close a connection under a post
			Timeout:       answerTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     postRetries,
		RetryWaitMin: 500 * time.Millisecond,
		RetryWaitMax: 2 * time.Second,
		CheckRetry:   r.checkRetry,
		Backoff:      r.backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		// Each attempt is signed anew, since a pause may outlast a timestamp.
		RequestLogHook: func(_ retryablehttp.Logger, request *http.Request, retries int) { r.sign(request, retries+1) },
	}
	return r
}

type eventKey struct{}

// post returns what the receiver answered. Anything but 2xx is a [BadAnswer].
func (r *Receiver) post(ctx context.Context, event sursa.RawEvent) (string, error) {
	request, err := retryablehttp.NewRequestWithContext(context.WithValue(ctx, eventKey{}, event), http.MethodPost, r.target, event.JSON)
	if err != nil {
		return "", err
	}
	started := r.clock.Now()
	response, err := r.http.Do(request)
	if response != nil {
		defer response.Body.Close()
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	if err != nil && ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", badAnswer("the receiver did not answer: %s", err)
	}
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // only so that the connection can be reused

	outcome := sursa.Outcome{StatusCode: new(int64(response.StatusCode)), DurationMS: r.clock.Now().Sub(started).Milliseconds()}
	if !outcome.Succeeded() {
		return "", badAnswer("the receiver answered %d%s", response.StatusCode, r.hint(response))
	}
	return recovery.Answer(outcome), nil
}

func (r *Receiver) hint(response *http.Response) string {
	pause := transport.RetryAfter(response, r.clock.Now())
	switch {
	case pause > 0:
		return fmt.Sprintf(" and asks for a pause of %s", pause.Round(time.Second))
	case response.StatusCode/100 == 3:
		return ", and redirects are not followed"
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		return ", so it may hold another secret"
	}
	return ""
}

func (r *Receiver) sign(request *http.Request, attempt int) {
	event := request.Context().Value(eventKey{}).(sursa.RawEvent)
	request.Header = r.keyring.Sign(string(event.ID), r.clock.Now(), event.JSON)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-KB-Event-Id", string(event.ID))
	request.Header.Set("X-KB-Event", event.Type)
	request.Header.Set("X-KB-Attempt", strconv.Itoa(attempt))
}

func (r *Receiver) checkRetry(ctx context.Context, response *http.Response, err error) (bool, error) {
	if err == nil && transport.RetryAfter(response, r.clock.Now()) > maxPause {
		return false, nil
	}
	if err == nil && response.StatusCode/100 == 2 {
		return false, nil // even after an interrupt, since the event has arrived
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

func (r *Receiver) backoff(first, longest time.Duration, attempt int, response *http.Response) time.Duration {
	wait, cause := retryablehttp.DefaultBackoff(first, longest, attempt, nil), "did not answer"
	if response != nil {
		wait = max(wait, transport.RetryAfter(response, r.clock.Now()))
		cause = fmt.Sprint("answered ", response.StatusCode)
	}
	r.say(fmt.Sprintf("The receiver %s; trying again in %s", cause, wait.Round(time.Millisecond)))
	return r.clock.RealSpan(wait)
}

func badAnswer(format string, args ...any) error {
	return &recovery.BadAnswer{Problem: fmt.Sprintf(format, args...)}
}
