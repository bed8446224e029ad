// Package receiver posts to a receiver, and says what its answers prove.
//
// Everything goes through one [Sender]: the feed's events ([Sender.Post]), made-up ones ([Sender.SendMadeUp]),
// Sursa's checklist ([Sender.Check]) and the question whether it holds a secret ([Confirm]).
//
// A receiver is judged only on its own evidence. Silence, a rate limit and a proxy's error are none: see [Answer.IsEvidence].
package receiver

import (
	"cmp"
	"context"
	"crypto/tls"
	"maps"
	"math"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/sursa/terraform-provider-sursa/internal/scrub"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// AnswerTimeout is how long Sursa waits for a receiver.
const AnswerTimeout = 10 * time.Second

// Config is what [NewSender] needs.
type Config struct {
	URL      *url.URL
	Secrets  []string // as Sursa spells them
	Headers  []Header
	Timeout  time.Duration
	Insecure bool // accept any certificate
	Clock    transport.Clock
	Network  http.RoundTripper // the real one if nil
	Say      func(string)      // optional: is told of each wait

	neverReusesConnections bool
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
		network.DisableKeepAlives = config.neverReusesConnections
		if isLocalName(config.URL) {
			dialLocally(network)
		}
		config.Network = network
	}
	if config.Say == nil {
		config.Say = func(string) {}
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

// signedWith fixes the message's signatures: for its body as it is now, with these secrets, and at a time that is off by skew.
func (m Message) signedWith(skew time.Duration, secrets ...string) Message {
	keyring, _ := verify.NewKeyring(secrets...) // they have been decoded before
	return m.signedBy(keyring, skew)
}

func (m Message) signedBy(keyring *verify.Keyring, skew time.Duration) Message {
	delivery := m.Delivery
	body := m.Body
	delivery.Attempt = 1
	m.header = func(now time.Time) http.Header { return keyring.Header(delivery, now.Add(skew), body) }
	return m
}

// Post makes attempts until the policy is content, and returns the last answer.
func (s *Sender) Post(ctx context.Context, m Message, policy RetryPolicy) Answer {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, s.URL.String(), m.Body)
	if err != nil {
		return s.noAnswer(err, false)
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
	s := a.sender
	m := &a.message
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
