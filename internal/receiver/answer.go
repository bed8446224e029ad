package receiver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// maxBodyRead is beyond what is shown, only so that the connection can be reused.
const maxBodyRead = 64 << 10

var errTimeout = errors.New("timeout")

// Failure is why a post got no answer.
type Failure int

// The failures.
const (
	NoFailure   Failure = iota
	Unreachable         // no connection was made
	Untrusted           // its certificate is not
	NotTLS              // the URL says https, and the port speaks something else
	Dropped             // it closed the connection instead of answering
	TimedOut
	Interrupted // we stopped waiting
)

// Answer is what a receiver made of a post. Its texts are fit to print.
type Answer struct {
	Status   int // zero without an answer
	Duration time.Duration
	Body     string        // its start, without markup
	Pause    time.Duration // that it asks for with Retry-After

	Failure Failure
	WasSent bool // so the receiver may have the event, even without an answer

	cause        string // of a failure, in the network's words
	location     string
	asksForLogin bool
}

// Accepted tells whether the receiver answered 2xx.
func (a Answer) Accepted() bool { return a.Status/100 == 2 }

// IsUnreachable means that the event never left, and so cannot be at fault.
func (a Answer) IsUnreachable() bool { return a.Status == 0 && !a.WasSent }

// IsMisconfigured means that the certificate or the scheme is wrong, which no retry mends.
func (a Answer) IsMisconfigured() bool { return a.Failure == Untrusted || a.Failure == NotTLS }

// IsBusy is true of what a rate limiter answers, and a proxy whose receiver is away. It says nothing about the event.
func (a Answer) IsBusy() bool {
	statuses := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	asksForPause := a.Pause > 0 && !a.Accepted() // some rate limiters answer 403
	return slices.Contains(statuses, a.Status) || asksForPause
}

// IsEvidence tells whether the receiver itself judged the request. A 500 counts, since that is what
// frameworks make of an uncaught verification error. The higher statuses are those of proxies.
func (a Answer) IsEvidence() bool {
	isFromReceiver := a.Status != 0 && a.Status <= http.StatusInternalServerError
	return isFromReceiver && !a.IsBusy() && a.Status != http.StatusRequestTimeout
}

// RefusesSignature is true of what receivers answer to a signature that does not match.
func (a Answer) RefusesSignature() bool {
	statuses := []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden}
	return slices.Contains(statuses, a.Status) && !a.asksForLogin && !a.IsBusy()
}

func (a Answer) isRedirect() bool { return a.Status/100 == 3 }

// String completes "The receiver …".
func (a Answer) String() string {
	if a.Status == 0 {
		return a.failureText()
	}
	text := fmt.Sprintf("answered %d in %d ms", a.Status, a.Duration.Milliseconds())
	switch {
	case a.Accepted():
		return text
	case a.Pause > 0:
		text += " and asks for a pause of " + duration.SpanText(a.Pause)
	case a.isRedirect():
		text += ", redirecting to " + cmp.Or(a.location, "nowhere") + ", and redirects are not followed"
	case a.asksForLogin:
		text += " and asks for a user name and password"
	}
	return text + a.quotedBody()
}

func (a Answer) failureText() string {
	switch a.Failure {
	case TimedOut:
		return "did not answer within " + duration.SpanText(a.Duration)
	case Interrupted:
		return "had not answered yet"
	case Untrusted:
		return fmt.Sprintf("has a certificate that is not trusted (%s)", a.cause)
	case NotTLS:
		return "does not speak https"
	case Dropped:
		return fmt.Sprintf("dropped the connection (%s)", a.cause)
	}
	return fmt.Sprintf("cannot be reached (%s)", a.cause)
}

// brief leaves out the time.
func (a Answer) brief() string {
	if a.Status == 0 {
		return a.failureText()
	}
	return fmt.Sprint("answered ", a.Status, a.quotedBody())
}

func (a Answer) quotedBody() string {
	if a.Body == "" {
		return ""
	}
	return ` ("` + a.Body + `")`
}

// NotAcceptedError is a post that got anything but 2xx.
type NotAcceptedError struct {
	EventID string // empty if it does not matter
	Answer  Answer
}

func (e *NotAcceptedError) Error() string {
	if e.EventID == "" {
		return "the receiver " + e.Answer.String()
	}
	return fmt.Sprintf("at %s, the receiver %s", e.EventID, e.Answer)
}

func (s *Sender) readAnswer(response *http.Response, took time.Duration) Answer {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxBodyRead)) // the status counts, however the body ends
	scheme, _, _ := strings.Cut(strings.ToLower(response.Header.Get("WWW-Authenticate")), " ")
	answer := Answer{
		Status:       response.StatusCode,
		Duration:     took,
		Body:         s.excerpt(body, response.Header.Get("Content-Type")),
		Pause:        transport.RetryAfter(response, s.Clock.Now()),
		WasSent:      true,
		asksForLogin: scheme == "basic" || scheme == "digest",
	}
	if location, err := url.Parse(response.Header.Get("Location")); err == nil && answer.isRedirect() {
		location.User = nil
		location.RawQuery = ""
		answer.location = shorten(s.scrubber.Known(location.String()))
	}
	return answer
}

func (s *Sender) noAnswer(err error, wasSent bool) Answer {
	answer := Answer{WasSent: wasSent, cause: shorten(s.scrubber.Text(err.Error()))}
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, errTimeout):
		answer.Failure = TimedOut
		answer.Duration = s.Timeout
	case errors.Is(err, context.Canceled):
		answer.Failure = Interrupted
	case isUntrusted:
		answer.Failure = Untrusted
	case isNotTLS:
		answer.Failure = NotTLS
	case wasSent:
		answer.Failure = Dropped
	default:
		answer.Failure = Unreachable
	}
	return answer
}
