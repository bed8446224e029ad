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
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const (
	maxBodyRead  = 64 << 10 // beyond what is shown, only so that the connection can be reused
	maxBodyShown = 200
)

var errTimeout = errors.New("timeout")

// Answer is what a receiver made of a post. Its texts are fit to print.
type Answer struct {
	Status   int // zero without an answer
	Duration time.Duration
	Body     string // its start
	Err      error  // why there was no answer

	location string
	Pause    time.Duration // that it asks for
	WasSent  bool
	timedOut bool
	IsUnsafe bool // the certificate or the scheme is wrong, which no retry mends
}

// Accepted tells whether the receiver answered 2xx.
func (a Answer) Accepted() bool { return a.Status/100 == 2 }

// IsUnreachable means that the event itself cannot be at fault.
func (a Answer) IsUnreachable() bool { return a.Status == 0 && !a.WasSent }

func (a Answer) isRedirect() bool { return a.Status/100 == 3 }

// String completes "The receiver …".
func (a Answer) String() string {
	if a.Status == 0 {
		return a.Err.Error()
	}
	text := fmt.Sprintf("answered %d in %d ms", a.Status, a.Duration.Milliseconds())
	switch {
	case a.Accepted():
		return text
	case a.Pause > 0:
		text += " and asks for a pause of " + duration.SpanText(a.Pause)
	case a.isRedirect():
		text += ", redirecting to " + cmp.Or(a.location, "nowhere") + ", and redirects are not followed"
	case a.Status == http.StatusUnauthorized || a.Status == http.StatusForbidden:
		text += ", so it may hold another secret"
	}
	return text + a.quotedBody()
}

// brief leaves out the time and the hints.
func (a Answer) brief() string { return fmt.Sprint("answered ", a.Status, a.quotedBody()) }

func (a Answer) quotedBody() string {
	if a.Body == "" {
		return ""
	}
	return ` ("` + a.Body + `")`
}

func (s *Sender) readAnswer(response *http.Response, took time.Duration) Answer {
	answer := Answer{Status: response.StatusCode, Duration: took, WasSent: true, Pause: transport.RetryAfter(response, s.Clock.Now())}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxBodyRead)) // the status counts, however the body ends
	if answer.Accepted() && len(body) == 0 {
		return answer
	}
	answer.Body = s.fitToPrint(string(body))
	if location, err := url.Parse(response.Header.Get("Location")); err == nil {
		location.User, location.RawQuery = nil, ""
		answer.location = s.scrubber.Known(location.String())
	}
	return answer
}

func (s *Sender) noAnswer(err error, wasSent bool) Answer {
	answer := Answer{WasSent: wasSent, timedOut: errors.Is(err, errTimeout)}
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	answer.IsUnsafe = isUntrusted || isNotTLS
	switch cause := s.fitToPrint(err.Error()); {
	case answer.timedOut:
		answer.Err = errors.New("did not answer within " + duration.SpanText(s.Timeout))
	case errors.Is(err, context.Canceled):
		answer.Err = errors.New("had not answered yet")
	case isUntrusted:
		answer.Err = fmt.Errorf("has a certificate that is not trusted (%s); for a self-signed one, add -insecure", cause)
	case isNotTLS:
		answer.Err = errors.New("does not speak https; try http:// in -to")
	case wasSent:
		answer.Err = fmt.Errorf("dropped the connection (%s)", cause)
	default:
		answer.Err = fmt.Errorf("cannot be reached (%s)", cause)
	}
	return answer
}

// fitToPrint shortens a receiver's text, and hides what it may echo of the secrets, the headers and the URL's tokens.
func (s *Sender) fitToPrint(text string) string {
	letters := []rune(s.scrubber.Text(text))
	if len(letters) > maxBodyShown {
		return string(letters[:maxBodyShown]) + "…"
	}
	return string(letters)
}
