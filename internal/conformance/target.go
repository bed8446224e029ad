// Package conformance checks each assumption that the provider makes about Sursa's API.
//
// It changes only webhooks that it creates, and deletes them. It speaks plain HTTP,
// so that it shares no mistake with the provider's client.
package conformance

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strconv"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// Target is the service under test.
type Target struct {
	Endpoint, APIKey string
	Receiver         string
	CauseEvent       func()
	DeliveryWait     time.Duration
	Clock            transport.Clock

	// With a sandbox, time can be moved, and a receiver whose URL ends in a status answers with that.
	sandbox *sandbox.Server
	api     *httptest.Server
}

// SandboxTarget starts a sandbox. Call [Target.Close] when done.
func SandboxTarget(options sandbox.Options) Target {
	options.Forward = map[string]*url.URL{"hooks.example.com": {}}
	options.Transport = obligingReceiver{}
	server := sandbox.New(options)
	api := httptest.NewServer(server)
	publish := func() {
		server.Publish(sandbox.Event{Type: "card.published"})
		server.Advance(time.Second)
	}
	publish()
	publish()
	server.Advance(sandbox.ReplicaLag)
	return Target{
		Endpoint: api.URL, APIKey: server.APIKey(), Receiver: "https://hooks.example.com/200",
		CauseEvent: publish, DeliveryWait: time.Minute, Clock: sandboxClock{server}, sandbox: server, api: api,
	}
}

// Close stops the target's sandbox, if it has one.
func (t Target) Close() {
	if t.sandbox != nil {
		t.sandbox.Close()
		t.api.Close()
	}
}

type obligingReceiver struct{}

func (obligingReceiver) RoundTrip(request *http.Request) (*http.Response, error) {
	status, err := strconv.Atoi(path.Base(request.URL.Path))
	return &http.Response{StatusCode: status, Body: http.NoBody}, err
}

// sandboxClock moves the sandbox's time instead of waiting.
type sandboxClock struct{ *sandbox.Server }

func (c sandboxClock) RealSpan(span time.Duration) time.Duration {
	c.Advance(span)
	return 0
}
