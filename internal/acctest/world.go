package acctest

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// Day is what most spans in the tests are made of.
const Day = 24 * time.Hour

// World is what lies outside Terraform: Sursa, and the receiver at hooks.example.com.
type World struct {
	*sandbox.Server
	Endpoint    string
	Certificate []byte // with HTTP/2
	Receiver    *Receiver
	ReceiverURL string
	Store       *SecretStore
	Clock       *SkippingClock

	t        *testing.T
	warnings warningLog
}

// NewWorld starts a sandbox and a receiver, and marks the test as parallel.
func NewWorld(t *testing.T, options ...sandbox.Options) *World {
	t.Parallel()
	return NewNeighbour(t, options...)
}

// NewNeighbour is [NewWorld] for a test that has one already.
func NewNeighbour(t *testing.T, options ...sandbox.Options) *World {
	w := &World{t: t, Clock: &SkippingClock{}}
	w.Receiver = NewReceiver(w.Clock)
	receiving := httptest.NewServer(w.Receiver)
	t.Cleanup(receiving.Close)

	chosen := append(options, sandbox.Options{})[0]
	if chosen.Forward == nil {
		chosen.Forward = ForwardTo(receiving.URL)
	}
	w.Server = sandbox.New(chosen)
	t.Cleanup(w.Close)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listening, err := w.Listen(listener)
	require.NoError(t, err)
	t.Cleanup(listening.Close)

	w.Endpoint = listening.Endpoint
	w.Certificate = listening.Certificate
	w.ReceiverURL = receiving.URL
	w.Clock.sursa = w.Server
	w.Store = &SecretStore{world: w}
	return w
}

// Playing returns the options for some of the sandbox's variations.
func Playing(variations string) sandbox.Options {
	var options sandbox.Options
	if err := options.Enable(variations); err != nil {
		panic(err)
	}
	return options
}

// ForwardTo sends the deliveries for hooks.example.com to a local receiver.
func ForwardTo(receiverURL string) map[string]*url.URL {
	return map[string]*url.URL{"hooks.example.com": {Scheme: "http", Host: strings.TrimPrefix(receiverURL, "http://")}}
}

// ByHand changes something below /v1/webhooks behind Terraform's back.
func (w *World) ByHand(method, path, body string) []byte {
	status, reply := w.Admin(method, "/v1/webhooks"+path, body)
	require.Less(w.t, status, 300, string(reply))
	return reply
}

// RotateByHand rotates the only webhook's secret, as a person would a moment later.
func (w *World) RotateByHand() {
	w.Advance(time.Second)
	w.ByHand("POST", "/"+w.Webhook().ID+"/rotate-secret", "")
}

// DeleteByHand deletes the only webhook.
func (w *World) DeleteByHand() { w.ByHand("DELETE", "/"+w.Webhook().ID, "") }

// Register makes a webhook outside Terraform and returns its id.
func (w *World) Register(webhookURL string) string {
	var made struct{ ID json.RawMessage }
	require.NoError(w.t, json.Unmarshal(w.ByHand("POST", "", fmt.Sprintf(`{"url":%q,"events":["card.published"]}`, webhookURL)), &made))
	return strings.Trim(string(made.ID), `"`)
}

// Webhook returns the only webhook that exists.
func (w *World) Webhook() sandbox.Webhook {
	w.t.Helper()
	all := w.Webhooks()
	require.Len(w.t, all, 1)
	return all[0]
}

// PublishCard publishes the event that the usual webhook subscribes to.
func (w *World) PublishCard() string { return w.Publish(sandbox.Event{Type: "card.published"}) }

// Verifies tells whether a receiver that holds only this secret accepts the next delivery.
func (w *World) Verifies(secret string) bool {
	w.Receiver.Hold(secret)
	var result struct{ Delivered bool }
	require.NoError(w.t, json.Unmarshal(w.ByHand("POST", "/"+w.Webhook().ID+"/test", ""), &result))
	return result.Delivered
}

// Pause fails deliveries until Sursa pauses the only webhook, and returns the events that it took.
func (w *World) Pause() (exhausted, queued string) {
	w.Receiver.Hold(w.Webhook().Secrets[0])
	w.Receiver.Answer(http.StatusInternalServerError)
	exhausted = w.PublishCard()
	queued = w.PublishCard()
	w.Advance(4 * Day)
	require.Equal(w.t, "paused", w.Webhook().Status)
	w.Receiver.Answer(0)
	return exhausted, queued
}

// Disable answers an event with 410, which disables the only webhook, and returns that event.
func (w *World) Disable() string {
	w.Receiver.Hold(w.Webhook().Secrets[0])
	w.Receiver.Answer(http.StatusGone)
	refused := w.PublishCard()
	w.Advance(0)
	require.Equal(w.t, "disabled", w.Webhook().Status)
	w.Receiver.Answer(0)
	return refused
}

// Traffic delivers an event just before and just after each API request, and so under every pair of secrets that
// Sursa and the receiver hold in turn. Calling stop checks that the receiver verified each at its first attempt.
func (w *World) Traffic() (stop func()) {
	already := len(w.Receiver.RealEvents())
	var mu sync.Mutex
	var ids []string
	deliver := func() {
		mu.Lock()
		defer mu.Unlock()
		ids = append(ids, w.PublishCard())
		w.Advance(0)
	}
	w.Inject(sandbox.AnyRoute, sandbox.Always, func(reply http.ResponseWriter, request *http.Request, next http.Handler) {
		deliver()
		next.ServeHTTP(reply, request)
		deliver()
	})
	return func() {
		w.t.Helper()
		w.ClearFaults()
		deliver()
		mu.Lock()
		defer mu.Unlock()
		require.Greater(w.t, len(ids), 1, "no request was made")
		// A refused delivery would wait a minute for its retry, and hold back all the later ones.
		require.Equal(w.t, ids, w.Receiver.RealEvents()[already:])
	}
}

// Writes returns how many of some requests were not GETs.
func Writes(requests map[sandbox.Route]int) (writes int) {
	for route, count := range requests {
		if route != sandbox.AnyRoute && !strings.HasPrefix(string(route), "GET ") {
			writes += count
		}
	}
	return writes
}
