package acctest

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// Receiver holds one secret at a time, and records the events that it verified.
type Receiver struct {
	http.Handler

	posts atomic.Int64

	mu       sync.Mutex
	keyring  *verify.Keyring
	secret   string
	failWith int
	events   []string
	bodies   []string
}

// NewReceiver returns a receiver whose secret is no webhook's. The sandbox signs at the real time, and
// the provider and the commands at that of their clock, so it takes a timestamp that is close to either.
func NewReceiver(clock transport.Clock) *Receiver {
	r := &Receiver{}
	r.Hold(verify.NewSecret())
	r.Handler = http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		now := time.Now
		if signedAt, _ := strconv.ParseInt(request.Header.Get("webhook-timestamp"), 10, 64); signedAt > now().Unix() {
			now = clock.Now
		}
		r.posts.Add(1)
		verify.Handler(r.currentKeyring, now, http.HandlerFunc(r.accept)).ServeHTTP(w, request)
	})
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
	r.keyring = keyring
	r.secret = secret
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

// RealEvents is [Receiver.Events] without the test events.
func (r *Receiver) RealEvents() (ids []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, body := range r.bodies {
		if !strings.Contains(body, `"test":true`) {
			ids = append(ids, r.events[i])
		}
	}
	return ids
}

// Posts returns how many requests it has had since the last call, whatever it answered.
func (r *Receiver) Posts() int { return int(r.posts.Swap(0)) }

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
