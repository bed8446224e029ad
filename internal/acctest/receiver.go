package acctest

import (
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// Receiver holds one secret at a time, and records the events that it verified.
type Receiver struct {
	http.Handler

	mu       sync.Mutex
	keyring  *verify.Keyring
	secret   string
	failWith int
	events   []string
	bodies   []string
}

// NewReceiver returns a receiver whose secret is no webhook's.
func NewReceiver() *Receiver {
	r := &Receiver{}
	r.Hold(verify.NewSecret())
	r.Handler = verify.Handler(r.currentKeyring, time.Now, http.HandlerFunc(r.accept))
	return r
}

// Hold replaces the receiver's secret.
func (r *Receiver) Hold(secret string) {
	keyring, err := verify.NewKeyring(secret)
	if err != nil {
		panic(err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.keyring, r.secret = keyring, secret
}

func (r *Receiver) currentKeyring() *verify.Keyring {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.keyring
}

// Held returns the receiver's secret.
func (r *Receiver) Held() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.secret
}

// Answer makes the receiver fail with a status, or work again with 0.
func (r *Receiver) Answer(status int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failWith = status
}

// Events returns the ids of the events that it accepted, in order.
func (r *Receiver) Events() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

// Bodies returns their bodies.
func (r *Receiver) Bodies() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.bodies)
}

func (r *Receiver) accept(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body) // it is in memory by now
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failWith != 0 {
		w.WriteHeader(r.failWith)
		return
	}
	r.events = append(r.events, request.Header.Get("webhook-id"))
	r.bodies = append(r.bodies, string(body))
}
