package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const (
	hookURL = "https://hooks.example.com/sursa"
	day     = 24 * time.Hour
)

// world is what lies outside Terraform: Sursa, and the receiver at hooks.example.com.
type world struct {
	*sandbox.Server
	t        require.TestingT
	endpoint string
	receiver *receiver
	clock    *skippingClock
	writes   atomic.Int64 // requests other than GET
}

func newWorld(t testing.TB, options sandbox.Options) *world {
	w, closeAll := openWorld(t, options)
	t.Cleanup(closeAll)
	return w
}

func openWorld(t require.TestingT, options sandbox.Options) (w *world, closeAll func()) {
	w = &world{t: t, receiver: &receiver{}}
	w.receiver.hold("whsec_" + strings.Repeat("A", 43))
	receiving := httptest.NewServer(verify.Handler(w.receiver.currentKeyring, time.Now, w.receiver))
	if options.Forward == nil {
		options.Forward = forwardTo(receiving.URL)
	}
	w.Server = sandbox.New(options)
	api := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.writes.Add(1)
		}
		w.ServeHTTP(rw, r)
	}))
	w.endpoint, w.clock = api.URL, &skippingClock{sursa: w.Server}
	return w, func() {
		w.Close()
		api.CloseClientConnections()
		api.Close()
		receiving.Close()
	}
}

func forwardTo(receiverURL string) map[string]*url.URL {
	return map[string]*url.URL{"hooks.example.com": {Scheme: "http", Host: strings.TrimPrefix(receiverURL, "http://")}}
}

// admin changes something behind Terraform's back.
func (w *world) admin(method, path, body string) []byte {
	status, reply := w.Admin(method, "/v1/webhooks"+path, body)
	require.Less(w.t, status, 300, string(reply))
	return reply
}

// register makes a webhook outside Terraform and returns its id.
func (w *world) register(webhookURL string) string {
	var made struct{ ID json.RawMessage }
	require.NoError(w.t, json.Unmarshal(w.admin("POST", "", fmt.Sprintf(`{"url":%q,"events":["card.published"]}`, webhookURL)), &made))
	return strings.Trim(string(made.ID), `"`)
}

// webhook returns the only webhook that exists.
func (w *world) webhook() sandbox.Webhook {
	all := w.Webhooks()
	require.Len(w.t, all, 1)
	return all[0]
}

func (w *world) publish() string { return w.Publish(sandbox.Event{Type: "card.published"}) }

// verifies tells whether a receiver that holds only this secret accepts the next delivery.
func (w *world) verifies(secret string) bool { return w.verifiesAt(w.webhook().ID, secret) }

func (w *world) verifiesAt(id, secret string) bool {
	w.receiver.hold(secret)
	var result struct{ Delivered bool }
	require.NoError(w.t, json.Unmarshal(w.admin("POST", "/"+id+"/test", ""), &result))
	return result.Delivered
}

// receiver holds one secret at a time, and records the events that it verified.
type receiver struct {
	mu       sync.Mutex
	keyring  *verify.Keyring
	secret   string
	failWith int
	verified []string
}

func (r *receiver) hold(secret string) {
	keyring, err := verify.NewKeyring(secret)
	if err != nil {
		panic(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keyring, r.secret = keyring, secret
}

func (r *receiver) currentKeyring() *verify.Keyring {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.keyring
}

func (r *receiver) held() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.secret
}

// answer makes the receiver fail with a status, or work again with 0.
func (r *receiver) answer(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failWith = status
}

func (r *receiver) events() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.verified)
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failWith != 0 {
		w.WriteHeader(r.failWith)
		return
	}
	r.verified = append(r.verified, request.Header.Get("webhook-id"))
}

// skippingClock lets the provider's waits pass at once, for Sursa too.
type skippingClock struct {
	sursa   *sandbox.Server
	mu      sync.Mutex
	skipped time.Duration
}

func (c *skippingClock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Add(c.skipped)
}

func (c *skippingClock) Sleep(ctx context.Context, span time.Duration) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped += span
	c.sursa.Advance(span)
	return ctx.Err()
}
