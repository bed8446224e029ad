package secret_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"pgregory.net/rapid"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// handOver is the way from state to the receiver: a store that may lose a write, and a receiver that may be slow to read it.
type handOver struct {
	written string // as Terraform believes
	stored  string
	cached  string // by the receiver, until cachedUntil

	cachedUntil    time.Time
	receiverLag    time.Duration
	losesNextWrite bool
}

// held returns the receiver's secret.
func (h *handOver) held() string {
	if time.Now().Before(h.cachedUntil) {
		return h.cached
	}
	return h.stored
}

func (h *handOver) write(secret string) {
	if secret == h.written {
		return
	}
	h.written = secret
	if h.losesNextWrite {
		h.losesNextWrite = false
		return
	}
	h.cached, h.cachedUntil = h.held(), time.Now().Add(h.receiverLag)
	h.stored = secret
}

// mend is what the error of a confirmation asks for.
func (h *handOver) mend() { *h = handOver{written: h.written, stored: h.written} }

func (m *machine) troubleHandOver(t *rapid.T) {
	s := m.slotToEdit(t)
	s.losesNextWrite = rapid.Bool().Draw(t, "the store loses a write")
	s.receiverLag = acc.Pick(t, "the receiver lags by", 0, 5*time.Second, time.Hour)
	if rapid.Bool().Draw(t, "a rotation follows, by the recipe") {
		s.config.hasConfirmation, s.config.hasRevocation = true, true
		m.giveNewTrigger(s)
		m.applyAll(false)
	}
}

func (s *slot) receiverURL() string {
	return "http://localhost" + strings.TrimPrefix(s.baseURL, "https://hooks.example.com")
}

// RoundTrip is the network: the receivers are at localhost, and Sursa is everywhere else.
func (m *machine) RoundTrip(request *http.Request) (*http.Response, error) {
	for _, s := range m.slots {
		if request.URL.String() == s.receiverURL() {
			keyring, _ := verify.NewKeyring(cmp.Or(s.held(), verify.NewSecret()))
			reply := httptest.NewRecorder()
			verify.Handler(func() *verify.Keyring { return keyring }, time.Now, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(reply, request)
			return reply.Result(), nil
		}
	}
	return m.sursa.RoundTrip(request)
}
