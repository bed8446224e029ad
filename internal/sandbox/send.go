package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const attemptTimeout = 10 * time.Second

// message is one signed attempt, ready to be sent without the lock.
type message struct {
	label  string   // for the log, so without the URL's user info and query
	target *url.URL // nil for the built-in sink
	header http.Header
	body   []byte
}

type outcome struct {
	StatusCode *int    `json:"status_code"`
	DurationMS int64   `json:"duration_ms"`
	Error      *string `json:"error"`
	retryAfter time.Duration
}

func (o outcome) succeeded() bool { return o.StatusCode != nil && *o.StatusCode/100 == 2 }

func (o outcome) answered(status int) bool { return o.StatusCode != nil && *o.StatusCode == status }

func (s *Server) compose(d *delivery, test bool) message {
	w := d.webhook
	e := d.event.wire
	if w.payload == "thin" {
		e.Data = nil
	}
	body := encode(struct {
		wireEvent
		Sequence int    `json:"sequence"`
		Payload  string `json:"payload"`
		Test     bool   `json:"test"`
	}{e, d.sequence, w.payload, test})

	keyring, err := verify.NewKeyring(w.validSecrets(s.now())...)
	if err != nil {
		panic(err) // the sandbox made these secrets itself
	}
	// The real time, or receivers would refuse every delivery once the clock has advanced.
	header := keyring.Header(verify.Delivery{
		EventID: e.ID, Type: e.Type, ID: d.serial, Sequence: int64(d.sequence), Attempt: d.nextAttemptNumber(),
	}, time.Now(), body)
	return message{
		label:  fmt.Sprintf("webhook %s: %s %s attempt %d to %s", w.id, e.Type, e.ID, d.nextAttemptNumber(), w.url.Host),
		target: s.forwardTarget(w.url), header: header, body: body,
	}
}

func (s *Server) forwardTarget(registered *url.URL) *url.URL {
	for _, host := range []string{registered.Host, registered.Hostname()} {
		if base := s.options.Forward[host]; base != nil {
			target := *registered
			target.Scheme = base.Scheme
			target.Host = base.Host
			target.Path = strings.TrimSuffix(base.Path, "/") + registered.Path
			target.RawPath = strings.TrimSuffix(base.EscapedPath(), "/") + registered.EscapedPath()
			return &target
		}
	}
	return nil
}

func (s *Server) send(m message) outcome {
	if m.target == nil {
		s.log.Printf("%s: 204 from the built-in sink", m.label)
		return outcome{StatusCode: new(http.StatusNoContent)}
	}
	started := time.Now()
	result, err := s.post(m)
	result.DurationMS = time.Since(started).Milliseconds()
	if err != nil {
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("no answer within %s", attemptTimeout)
		}
		result.Error = new(err.Error())
		s.log.Printf("%s: %s", m.label, err)
		return result
	}
	s.log.Printf("%s: %d in %d ms", m.label, *result.StatusCode, result.DurationMS)
	return result
}

// post uses the transport directly, which follows no redirect and puts no URL in its errors.
func (s *Server) post(m message) (outcome, error) {
	ctx, cancel := context.WithTimeout(s.lifetime, attemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.target.String(), bytes.NewReader(m.body))
	if err != nil {
		return outcome{}, err
	}
	request.Header = m.header
	if user := m.target.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := s.options.Transport.RoundTrip(request)
	if err != nil {
		return outcome{}, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // only so that the connection can be reused

	result := outcome{StatusCode: &response.StatusCode}
	if result.answered(http.StatusTooManyRequests) || result.answered(http.StatusServiceUnavailable) {
		value := response.Header.Get("Retry-After")
		if at, err := http.ParseTime(value); err == nil {
			result.retryAfter = time.Until(at)
		} else if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
			result.retryAfter = time.Duration(seconds) * time.Second
		}
	}
	return result, nil
}
