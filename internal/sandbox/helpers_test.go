package sandbox

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

// rig is a sandbox on a fake clock, whose forwarded deliveries never leave the process.
type rig struct {
	*Server
	t *testing.T

	mu       sync.Mutex
	answer   http.HandlerFunc
	received []received
}

type received struct {
	url    string
	header http.Header
	body   []byte
}

func withRig(t *testing.T, options Options, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t}
		r.answerWith(http.StatusOK, "")
		options.Transport = r
		options.Forward = map[string]*url.URL{"hooks.example.com": {Scheme: "http", Host: "127.0.0.1:1", Path: "/base/"}}
		r.Server = New(options)
		defer r.Close()
		test(t, r)
	})
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(request.Body)
	r.mu.Lock()
	r.received = append(r.received, received{request.URL.String(), request.Header, body})
	answer := r.answer
	r.mu.Unlock()
	recorder := httptest.NewRecorder()
	answer(recorder, request)
	return recorder.Result(), request.Context().Err()
}

func (r *rig) answerWith(status int, retryAfter string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}
}

// headers returns one header of every delivery so far, once the due ones are done.
func (r *rig) headers(name string) []string {
	r.Advance(0)
	var values []string
	for _, delivery := range r.received {
		values = append(values, delivery.header.Get(name))
	}
	return values
}

func (r *rig) request(method, path, body string, header ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(r.t.Context(), method, path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+r.APIKey())
	if header != nil {
		request.Header.Set(header[0], header[1])
	}
	recorder := httptest.NewRecorder()
	r.ServeHTTP(recorder, request)
	return recorder
}

func decoded[T any](r *rig, method, path, body string) T {
	r.t.Helper()
	recorder := r.request(method, path, body)
	require.Less(r.t, recorder.Code, 300, recorder.Body.String())
	var value T
	require.NoError(r.t, json.Unmarshal(recorder.Body.Bytes(), &value))
	return value
}

// register returns the path of a new webhook for card.published.
func (r *rig) register(webhookURL string) string {
	created := decoded[struct{ ID json.Number }](r, "POST", "/v1/webhooks", `{"url":"`+webhookURL+`","events":["card.published"]}`)
	return "/v1/webhooks/" + created.ID.String()
}

func (r *rig) publishCard() string { return r.Publish(Event{Type: "card.published"}) }

// deliveries returns the first webhook's log, oldest first.
func (r *rig) deliveries() []*delivery {
	r.Advance(0)
	return r.webhooks[0].log
}

const hookURL = "https://hooks.example.com/in"
