// Package receiver posts to a receiver, and says what its answers prove.
//
// Everything goes through one [Sender]: the feed's events ([Sender.Post]), made-up ones ([Sender.SendMadeUp])
// and probes ([Sender.Check]).
package receiver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/net/http/httpguts"

	"github.com/sursa/terraform-provider-sursa/internal/scrub"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// AnswerTimeout is how long Sursa waits for a receiver.
const AnswerTimeout = 10 * time.Second

// ParseTarget reads the URL of a receiver. Its errors never quote the text, which may hold a token.
func ParseTarget(text string) (*url.URL, error) {
	target, err := url.Parse(strings.TrimSpace(text))
	if err != nil || !sursa.IsHTTP(target) {
		return nil, errors.New("it must be a URL with its scheme and a well-formed host, such as http://localhost:8080/sursa")
	}
	return target, nil
}

// Header is one that the user adds to every post.
type Header struct{ Name, Value string }

// ParseHeader reads "Name: value". Its errors never quote the value, which may be a token.
func ParseHeader(text string) (Header, error) {
	name, value, hasColon := strings.Cut(text, ":")
	header := Header{http.CanonicalHeaderKey(strings.TrimSpace(name)), strings.TrimSpace(value)}
	switch {
	case !hasColon || !httpguts.ValidHeaderFieldName(header.Name):
		return header, errors.New(`write a name, a colon and a value, such as "Authorization: Bearer abc"`)
	case !httpguts.ValidHeaderFieldValue(header.Value):
		return header, fmt.Errorf("the value of %s has a line break or a control character", header.Name)
	case verify.IsSigningHeader(header.Name):
		return header, fmt.Errorf("%s is part of the signature, and cannot be replaced", header.Name)
	case header.Name == "Content-Length" || header.Name == "Transfer-Encoding":
		return header, fmt.Errorf("%s follows from the body, and cannot be replaced", header.Name)
	}
	return header, nil
}

// Config is what [NewSender] needs.
type Config struct {
	URL      *url.URL
	Secrets  []string // as Sursa spells them
	Headers  []Header
	Timeout  time.Duration
	Insecure bool // accept any certificate
	Clock    transport.Clock
	Network  http.RoundTripper // the real one if nil
	Say      func(string)      // is told of each wait
}

// Sender posts signed events to one URL. It has connections of its own, and never sees the API key.
type Sender struct {
	Config
	keyring  *verify.Keyring
	scrubber scrub.Scrubber
}

// NewSender sends nothing.
func NewSender(config Config) (*Sender, error) {
	if config.Network == nil {
		network := http.DefaultTransport.(*http.Transport).Clone()
		network.TLSClientConfig = &tls.Config{InsecureSkipVerify: config.Insecure}
		config.Network = network
	}
	keyring, err := verify.NewKeyring(config.Secrets...)
	return &Sender{Config: config, keyring: keyring, scrubber: config.scrubber()}, err
}

func (c Config) scrubber() scrub.Scrubber {
	scrubber := scrub.Scrubber{}.WithURL(c.URL.String())
	for _, header := range c.Headers {
		scrubber = scrubber.WithHeader(header.Value)
	}
	for _, secret := range c.Secrets {
		scrubber = scrubber.With(strings.TrimPrefix(secret, "whsec_"))
	}
	return scrubber
}

// Message is one event to post.
type Message struct {
	verify.Delivery
	Body []byte
	// header, if set, stands in for the right headers. Only probes have one.
	header func(now time.Time) http.Header
}

// Post makes attempts until the policy is content, and returns the last answer.
func (s *Sender) Post(ctx context.Context, m Message, policy RetryPolicy) Answer {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, s.URL.String(), m.Body)
	if err != nil {
		return Answer{Err: err}
	}
	attempt := &attempt{sender: s, message: m}
	var wait time.Duration
	client := &retryablehttp.Client{
		HTTPClient: &http.Client{Transport: attempt},
		RetryMax:   math.MaxInt, // the policy counts
		CheckRetry: func(context.Context, *http.Response, error) (again bool, _ error) {
			if !attempt.answer.Accepted() && ctx.Err() == nil {
				wait, again = policy(attempt.answer)
			}
			return again, nil
		},
		Backoff: func(time.Duration, time.Duration, int, *http.Response) time.Duration { return s.Clock.RealSpan(wait) },
	}
	if response, _ := client.Do(request); response != nil { // the answer says more than the error
		response.Body.Close()
	}
	return attempt.answer
}

// attempt signs and sends a message once per round trip, and keeps the answer.
type attempt struct {
	sender  *Sender
	message Message
	answer  Answer
}

// RoundTrip returns a bare response, so that net/http has no redirect to follow.
func (a *attempt) RoundTrip(request *http.Request) (*http.Response, error) {
	s := a.sender
	// An interrupt lets a post under way finish, so that it is known whether the event arrived.
	ctx, release := transport.WithGrace(request.Context())
	defer release()
	defer a.announceInterrupt(request.Context())()
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, errTimeout)
	defer cancel()
	var wasSent atomic.Bool
	request = request.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { wasSent.Store(true) }}))
	a.sign(request)

	started := s.Clock.Now()
	response, err := s.Network.RoundTrip(request)
	if err != nil {
		a.answer = s.noAnswer(cmp.Or(context.Cause(ctx), err), wasSent.Load())
		return nil, err
	}
	defer response.Body.Close()
	a.answer = s.readAnswer(response, s.Clock.Now().Sub(started))
	return &http.Response{Body: http.NoBody}, nil
}

// announceInterrupt says why an interrupt takes a moment, until the returned function is called.
func (a *attempt) announceInterrupt(ctx context.Context) (end func()) {
	said := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		a.sender.Say("Stopping, once the receiver has answered " + a.message.EventID + ".")
		close(said)
	})
	return func() {
		if !stop() {
			<-said
		}
	}
}

// sign is done for each attempt, since a pause may outlast a timestamp.
func (a *attempt) sign(request *http.Request) {
	s, m := a.sender, &a.message
	m.Attempt++
	if m.header != nil {
		maps.Copy(request.Header, m.header(s.Clock.Now()))
	} else {
		maps.Copy(request.Header, s.keyring.Header(m.Delivery, s.Clock.Now(), m.Body))
	}
	added := http.Header{}
	for _, header := range s.Headers {
		added.Add(header.Name, header.Value)
	}
	maps.Copy(request.Header, added)
	request.Host = added.Get("Host") // net/http ignores it among the headers
}
