package receiver_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// holding is a right receiver.
func holding(held string) http.Handler {
	keyring, _ := verify.NewKeyring(held)
	return verify.Handler(func() *verify.Keyring { return keyring }, time.Now, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
}

func answering(status int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
	}
}

// inTurn gives each request to the next handler.
func inTurn(handlers ...http.Handler) http.HandlerFunc {
	next := 0
	return func(w http.ResponseWriter, r *http.Request) {
		handlers[next%len(handlers)].ServeHTTP(w, r)
		next++
	}
}

// changing is one handler for a while from its first request, and then another.
func changing(first http.Handler, span time.Duration, then http.Handler) http.HandlerFunc {
	started := sync.OnceValue(time.Now)
	return func(w http.ResponseWriter, r *http.Request) {
		if time.Since(started()) < span {
			first.ServeHTTP(w, r)
		} else {
			then.ServeHTTP(w, r)
		}
	}
}

// limited answers 503 to a request that comes too soon after the last that it let through, as nginx does.
func limited(every time.Duration, next http.Handler) http.HandlerFunc {
	limiter := rate.NewLimiter(rate.Every(every), 1)
	return func(w http.ResponseWriter, r *http.Request) {
		if limiter.Allow() {
			next.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}
}

// failingOnForgery holds the secret, and answers a wrong signature with a status of its own.
func failingOnForgery(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		verdict := httptest.NewRecorder()
		holding(secret).ServeHTTP(verdict, r)
		if verdict.Code != http.StatusOK {
			w.WriteHeader(status)
		}
	}
}

// inMemory takes a nil handler for a receiver that is down.
func inMemory(handler http.Handler, posts *int) receiver.Config {
	return receiver.Config{
		URL: &url.URL{Scheme: "http", Host: "localhost"}, Secrets: []string{secret}, Timeout: time.Minute, Clock: transport.SystemClock{},
		Network: acc.Network(func(request *http.Request) (*http.Response, error) {
			*posts++
			if handler == nil {
				return nil, errors.New("connection refused")
			}
			reply := httptest.NewRecorder()
			handler.ServeHTTP(reply, request)
			return reply.Result(), nil
		}),
	}
}

func TestConfirmGoesByTheReceiversOwnEvidence(t *testing.T) {
	right, behind := holding(secret), holding(verify.NewSecret())
	const wait = receiver.DefaultWait
	for name, c := range map[string]struct {
		handler http.Handler
		want    receiver.Outcome
		says    string
		posts   int           // if it matters
		ends    time.Duration // at the latest
	}{
		"it holds the secret":             {handler: right, want: receiver.Confirmed, says: "holds this secret", posts: 7},
		"it picks it up late":             {handler: changing(behind, time.Minute, right), want: receiver.Confirmed, ends: 62 * time.Second},
		"it picks it up at the very end":  {handler: changing(behind, wait, right), want: receiver.Confirmed, ends: wait},
		"it starts late":                  {handler: changing(answering(502), time.Minute, right), want: receiver.Confirmed, ends: 62 * time.Second},
		"its replicas are rolled":         {handler: changing(inTurn(right, behind), time.Minute, right), want: receiver.Confirmed, ends: 62 * time.Second},
		"it is behind a rate limit":       {handler: limited(3*time.Second, right), want: receiver.Confirmed, ends: time.Minute},
		"it throws at a forgery":          {handler: failingOnForgery(500), want: receiver.Confirmed},
		"it asks for a pause":             {handler: changing(answering(503, "Retry-After", "60"), time.Second, right), want: receiver.Confirmed, posts: 8, ends: time.Minute},
		"it has another secret":           {handler: behind, want: receiver.Refused, says: "refuses this secret", ends: wait},
		"so has one behind a rate limit":  {handler: limited(3*time.Second, behind), want: receiver.Refused, ends: wait + 20*time.Second},
		"it answers 400, as Sursa's does": {handler: answering(400), want: receiver.Refused, ends: wait},
		"one replica of three is behind":  {handler: inTurn(right, right, behind), want: receiver.Mixed, says: "some of its replicas", ends: wait},
		"one replica has no secret":       {handler: inTurn(right, right, answering(503)), want: receiver.NotReached, ends: wait + 20*time.Second},
		"it accepts anything":             {handler: answering(204), want: receiver.AcceptsAnything, says: "accepts anything", posts: 4},
		"a proxy answers the forgery":     {handler: failingOnForgery(502), want: receiver.ForgeryUnjudged, says: "may accept any", ends: wait + time.Minute},
		"a limiter starts at the forgery": {handler: inTurn(answering(204), answering(204), answering(204), answering(403), answering(403)), want: receiver.Mixed, ends: wait},
		"a limiter answers 403":           {handler: answering(403, "Retry-After", "3600"), want: receiver.NotReached},
		"it fails one forgery by chance":  {handler: inTurn(answering(204), answering(204), answering(204), answering(500)), want: receiver.AcceptsAnything},
		"it is down":                      {want: receiver.NotReached, says: "cannot be reached", ends: wait},
		"it asks for too long a pause":    {handler: answering(429, "Retry-After", "3600"), want: receiver.NotReached, says: "pause of 1h", posts: 1},
		"the path is wrong":               {handler: answering(404), want: receiver.OtherAnswer, says: "answered 404", ends: wait},
		"it redirects":                    {handler: answering(307, "Location", "/login"), want: receiver.OtherAnswer, says: "redirecting to /login", ends: wait},
		"a gateway wants a password":      {handler: answering(401, "WWW-Authenticate", `Basic realm="x"`), want: receiver.OtherAnswer, says: "password", ends: wait},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				started, posts := time.Now(), 0
				found, err := receiver.Confirm(t.Context(), inMemory(c.handler, &posts), wait, func(receiver.Confirmation) {})
				require.NoError(t, err)
				assert.Equal(t, c.want, found.Outcome)
				assert.Contains(t, found.String(), c.says)
				assert.LessOrEqual(t, time.Since(started), c.ends)
				if c.posts > 0 {
					assert.Equal(t, c.posts, posts)
				}
			})
		})
	}
}

func TestWaitingDoesNotWearDownAReplicaThatIsPickedAtRandom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		replicas := []http.Handler{holding(secret), holding(secret), holding(verify.NewSecret())}
		balancer := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { replicas[random.IntN(3)].ServeHTTP(w, r) })
		const tries = 200
		confirmed := 0
		for range tries {
			found, err := receiver.Confirm(t.Context(), inMemory(balancer, new(int)), receiver.DefaultWait, func(receiver.Confirmation) {})
			require.NoError(t, err)
			require.NotEqual(t, receiver.Refused, found.Outcome)
			if found.Outcome == receiver.Confirmed {
				confirmed++
			}
		}
		assert.Less(t, confirmed, tries/4, "a fifth is the chance that the first acceptance starts five in a row")
	})
}

func TestARefusalRestsOnFiveAnswersHoweverShortTheWait(t *testing.T) {
	posts := 0
	found, err := receiver.Confirm(t.Context(), inMemory(holding(verify.NewSecret()), &posts), 0, func(receiver.Confirmation) {})
	require.NoError(t, err)
	assert.Equal(t, receiver.Refused, found.Outcome)
	assert.Equal(t, 5, posts)
}

func TestConfirmPostsOnlyTestEventsWithOneSignatureEachOnANewConnection(t *testing.T) {
	for _, isHTTP2 := range []bool{false, true} {
		clients := map[string]bool{}
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			clients[r.RemoteAddr] = true
			body, _ := io.ReadAll(r.Body)
			assert.Contains(t, string(body), `"test":true`)
			assert.Len(t, strings.Fields(r.Header.Get("webhook-signature")), 1)
			r.Body = io.NopCloser(bytes.NewReader(body))
			holding(secret).ServeHTTP(w, r)
		}))
		server.EnableHTTP2 = isHTTP2
		server.StartTLS()
		config := inMemory(nil, nil)
		config.URL, _ = url.Parse(server.URL)
		config.Network, config.Insecure = nil, true
		found, err := receiver.Confirm(t.Context(), config, 0, func(receiver.Confirmation) {})
		server.Close()
		require.NoError(t, err)
		assert.Equal(t, receiver.Confirmed, found.Outcome)
		assert.Len(t, clients, 7)
	}
}

func TestAnInterruptIsNoOutcome(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	_, err := receiver.Confirm(ctx, inMemory(answering(401), new(int)), time.Hour, func(receiver.Confirmation) { interrupt() })
	assert.ErrorIs(t, err, context.Canceled)
}

func TestOnlyTheSandboxRedirectsAConfirmation(t *testing.T) {
	const own, inner, local, sink = "https://hooks.example.com/sursa", "https://inner.example.com/", "http://localhost:1/", "http://127.0.0.1:2/sink"
	for _, c := range []struct{ fromSandbox, given, want string }{
		{want: own},
		{given: inner, want: inner},
		{fromSandbox: sink, want: sink},
		{fromSandbox: sink, given: inner, want: sink},
		{fromSandbox: sink, given: local, want: local},
	} {
		given, _ := receiver.ParseTarget(c.given)
		target, err := receiver.TargetOf(sursa.Webhook{Settings: sursa.Settings{URL: own}, SandboxReceiverURL: c.fromSandbox}, given)
		require.NoError(t, err)
		assert.Equal(t, c.want, target.String())
	}
}

func TestACountThatARateLimitCutsShortGoesOnPastTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		found, err := receiver.Confirm(t.Context(), inMemory(limited(200*time.Millisecond, answering(401)), new(int)), 0, func(receiver.Confirmation) {})
		require.NoError(t, err)
		assert.Equal(t, receiver.Refused, found.Outcome)
	})
}
