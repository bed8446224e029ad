package sursa_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// fakeClock skips waits and records them.
type fakeClock struct {
	mu        sync.Mutex
	skipped   time.Duration
	waits     []time.Duration
	interrupt func() // if set, the next wait calls it and does not pass
}

func (c *fakeClock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Add(c.skipped)
}

func (c *fakeClock) RealSpan(span time.Duration) time.Duration {
	if interrupt := c.interrupt; interrupt != nil {
		c.interrupt = nil
		interrupt()
		return time.Hour
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped += span
	c.waits = append(c.waits, span)
	return 0
}

type fixture struct {
	*sandbox.Server
	client *sursa.Client
	clock  *fakeClock
	ids    []sursa.ID // oldest first
}

func newFixture(t *testing.T, webhooks int) *fixture {
	f := &fixture{Server: sandbox.New(sandbox.Options{}), clock: &fakeClock{}}
	api := httptest.NewServer(f.Server)
	t.Cleanup(func() { f.Close(); api.Config.Close(); api.Close() })
	f.client = sursa.New(sursa.Config{Endpoint: api.URL, APIKey: f.APIKey(), Config: transport.Config{MaxRetries: 3, Timeout: time.Minute, Clock: f.clock}})
	f.register(webhooks)
	return f
}

func (f *fixture) register(webhooks int) {
	for i := range webhooks {
		f.Admin("POST", "/v1/webhooks", fmt.Sprintf(`{"url":"https://hooks.example.com/%d","events":["card.published"]}`, i))
	}
	for _, webhook := range f.Webhooks() {
		f.ids = append(f.ids, sursa.ID(webhook.ID))
	}
}

func (f *fixture) total() int { return f.Requests()[sandbox.AnyRoute] }

func answer(status int, body string) sandbox.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

var settings = sursa.Settings{URL: "https://hooks.example.com/new", Events: []string{"card.published"}, Payload: "full"}

func TestAConflictIsRetriedOnlyIfAnEarlierRequestMayBeRunning(t *testing.T) {
	for key, attempts := range map[string]int{"": 1, "from an earlier run": 4} {
		f := newFixture(t, 1)
		f.Inject(sandbox.AnyRoute, sandbox.Always, answer(409, `{"detail":"conflict"}`))
		_, err := f.client.RotateSecret(t.Context(), f.ids[0], 1, key)
		_, isInDoubt := errors.AsType[*transport.OutcomeUnknownError](err)
		assert.Equal(t, key != "", isInDoubt)
		assert.Equal(t, attempts, f.total())
	}
}

func TestRetryAfterOfA503IsHonoured(t *testing.T) {
	f := newFixture(t, 1)
	f.Inject(sandbox.AnyRoute, 1, sandbox.Status(503, "20"))
	_, err := f.client.Webhook(t.Context(), f.ids[0])
	require.NoError(t, err)
	assert.InDelta(t, 20, f.clock.skipped.Seconds(), 1)
}

func TestWhatIsRetried(t *testing.T) {
	for status, attempts := range map[int]int{408: 4, 500: 4, 502: 4, 503: 4, 504: 4, 501: 1, 400: 1, 401: 1, 409: 1, 422: 1, 301: 1} {
		f := newFixture(t, 1)
		f.Inject(sandbox.AnyRoute, sandbox.Always, sandbox.Status(status, ""))
		_, err := f.client.Webhook(t.Context(), f.ids[0])
		var reply *sursa.APIError
		require.ErrorAs(t, err, &reply)
		assert.Equal(t, status, reply.Status)
		assert.ErrorContains(t, err, "request id req_")
		assert.Equal(t, attempts, f.total(), status)
	}
}

func TestOneKeyPerOperationAndJitteredBackoff(t *testing.T) {
	f := newFixture(t, 0)
	keys := map[string]int{}
	var mu sync.Mutex
	record := func(then sandbox.Fault) sandbox.Fault {
		return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			mu.Lock()
			keys[r.Header.Get("Idempotency-Key")]++
			mu.Unlock()
			then(w, r, next)
		}
	}
	for range 2 {
		f.Inject(sandbox.CreateWebhook, 1, record(sandbox.CutBody))
		f.Inject(sandbox.CreateWebhook, 2, record(answer(409, `{"error":{"code":"idempotency_in_progress"}}`)))
		_, err := f.client.CreateWebhook(t.Context(), settings)
		require.NoError(t, err)
	}
	assert.Len(t, f.Webhooks(), 2)
	assert.Len(t, keys, 2)
	for i, wait := range f.clock.waits {
		assert.InDelta(t, 375*time.Millisecond<<(i%3), wait, float64(125*time.Millisecond<<(i%3)))
	}
	assert.NotEqual(t, f.clock.waits[:3], f.clock.waits[3:])
}

func TestRateLimitSpendsABudgetInsteadOfRetries(t *testing.T) {
	f := newFixture(t, 1)
	f.Inject(sandbox.AnyRoute, 20, sandbox.Status(429, "10"))
	_, err := f.client.Webhook(t.Context(), f.ids[0])
	require.NoError(t, err)
	assert.InDelta(t, 201, f.clock.skipped.Seconds(), 2)

	for header, want := range map[string]string{"10": "would exceed the 5m0s", "": "would exceed the 5m0s", "3600": "a wait of 1h0m0s"} {
		f = newFixture(t, 1)
		f.Inject(sandbox.AnyRoute, sandbox.Always, sandbox.Status(429, header))
		_, err = f.client.Webhook(t.Context(), f.ids[0])
		require.ErrorContains(t, err, want)
		assert.LessOrEqual(t, f.clock.skipped, 5*time.Minute)
	}
}

func TestRateLimitHoldsBackOtherCalls(t *testing.T) {
	f := newFixture(t, 2)
	f.Inject(sandbox.AnyRoute, 1, sandbox.Status(429, "60"))
	interrupted, interrupt := context.WithCancel(t.Context())
	f.clock.interrupt = interrupt
	_, err := f.client.Webhook(interrupted, f.ids[0])
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, f.clock.waits)

	_, err = f.client.Webhook(t.Context(), f.ids[1])
	require.NoError(t, err)
	assert.InDelta(t, 60, f.clock.skipped.Seconds(), 10)
}

func TestEndlessReplyIsCutOff(t *testing.T) {
	f := newFixture(t, 1)
	f.Inject(sandbox.AnyRoute, sandbox.Always, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for chunk, err := make([]byte, 1<<16), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	_, err := f.client.Webhook(t.Context(), f.ids[0])
	require.ErrorContains(t, err, "too large (over 2 MiB)")
	assert.Equal(t, 1, f.total())
}

func TestRepliesThatDoNotFitNameTheAssumption(t *testing.T) {
	for body, problem := range map[string]string{
		"":                       "it is empty",
		`{"data":{"id":1}}`:      "id is missing",
		`[]`:                     "unexpected array",
		`{"id":1,"events":"a"}`:  "unexpected string",
		`{"id":1,"url":"https"}`: "status is missing",
	} {
		f := newFixture(t, 0)
		f.Inject(sandbox.AnyRoute, 1, answer(200, body))
		_, err := f.client.Webhook(t.Context(), "1")
		require.ErrorContains(t, err, `GET /v1/webhooks/1 does not fit the API assumption "read"`)
		require.ErrorContains(t, err, problem)
	}
}

func TestBytesThatAreNotJSONAreNotQuoted(t *testing.T) {
	f := newFixture(t, 1)
	f.Inject(sandbox.AnyRoute, 1, answer(200, "\x00\xffgarbage"))
	err := f.client.DeleteWebhook(t.Context(), f.ids[0])
	require.ErrorContains(t, err, "the reply is not JSON")
	assert.NotContains(t, err.Error(), "garbage")
}

func TestIDsStayText(t *testing.T) {
	f := newFixture(t, 1)
	seen := make(chan string, 1)
	f.Inject(sandbox.AnyRoute, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		seen <- r.RequestURI
		next.ServeHTTP(w, r)
	})
	require.Error(t, f.client.Redeliver(t.Context(), "../x?a=b#c", "d/e f%"))
	assert.Equal(t, "/v1/webhooks/..%2Fx%3Fa=b%23c/deliveries/d%2Fe%20f%25/redeliver", <-seen)

	f.Inject(sandbox.AnyRoute, 1, sandbox.EditReply(func(webhook sandbox.Object) { webhook["id"] = []byte("18446744073709551617") }))
	made, err := f.client.CreateWebhook(t.Context(), settings)
	require.NoError(t, err)
	assert.EqualValues(t, "18446744073709551617", made.ID)
}
