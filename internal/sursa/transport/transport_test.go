package transport_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const latency = 100 * time.Millisecond

// server answers as its script says, and with 200 after that.
type server struct {
	*transport.Transport
	mu     sync.Mutex
	script []string // "429 30" is a status with its Retry-After
	skew   time.Duration
	paths  []string
}

func with(t *testing.T, script string, test func(*testing.T, *server)) {
	t.Run(script, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := &server{script: strings.FieldsFunc(script, func(r rune) bool { return r == ',' })}
			s.Transport = transport.New(transport.Config{MaxRetries: 2, Timeout: 10 * time.Second, Clock: transport.SystemClock{}, Network: s})
			test(t, s)
		})
	})
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	step := "200"
	if len(s.script) > 0 {
		step, s.script = strings.TrimSpace(s.script[0]), s.script[1:]
	}
	s.paths = append(s.paths, request.URL.Path)
	s.mu.Unlock()
	if step == "refused" {
		return nil, errors.New("connection refused")
	}
	httptrace.ContextClientTrace(request.Context()).WroteHeaders()
	wait := map[string]time.Duration{"hang": time.Hour, "slow": 3 * time.Second}[step]
	if err := transport.Sleep(request.Context(), transport.SystemClock{}, max(latency, wait)); err != nil {
		return nil, err
	}
	if step == "lost" {
		return nil, io.EOF
	}
	status, retryAfter, body := http.StatusOK, "", "{}"
	_, _ = fmt.Sscan(step, &status, &retryAfter)
	if step == "huge" {
		body = strings.Repeat("x", 200)
	}
	header := http.Header{"Retry-After": {retryAfter}, "Date": {time.Now().Add(s.skew).UTC().Format(http.TimeFormat)}}
	return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func (s *server) call(ctx context.Context, method, path string) error {
	_, err := s.Do(ctx, newCall(method, path))
	return err
}

func (s *server) post(ctx context.Context) (transport.SecretReply, error) {
	return s.DoForSecret(ctx, newCall("POST", "/v1/a"))
}

func newCall(method, path string) transport.Call {
	return transport.Call{
		Name: method + " " + path, Method: method, URL: "http://127.0.0.1:1" + path, Header: http.Header{}, Body: []byte("{}"), MaxReplyBytes: 100,
		Scrub:        func(text string) string { return text },
		MayBeRunning: func(transport.Reply) bool { return true },
		Check: func(reply transport.Reply) error {
			if reply.Status != http.StatusOK {
				return fmt.Errorf("answered %d", reply.Status)
			}
			return nil
		},
	}
}

func TestWhatIsRepeated(t *testing.T) {
	for script, want := range map[string]struct {
		requests int
		err      string
	}{
		"500, 408":                    {3, ""},
		"refused, lost":               {3, ""},
		"hang":                        {2, ""},
		"429, 429 0, 429 2, 429, 429": {6, ""},
		"500, 502, 503":               {3, "answered 503; gave up after attempt 3"},
		"refused, refused, refused":   {3, "could not reach http://127.0.0.1:1"},
		"hang, hang, hang":            {3, "within the request timeout of 10s"},
		"404":                         {1, "answered 404"},
		"409":                         {1, "answered 409"},
		"501":                         {1, "answered 501"},
		"huge":                        {1, transport.ErrReplyTooLarge.Error()},
		"429 301":                     {1, "would exceed the 5m0s"},
	} {
		with(t, script, func(t *testing.T, s *server) {
			err := s.call(t.Context(), "GET", "/v1/a")
			assert.Len(t, s.paths, want.requests)
			if want.err == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, want.err)
			}
		})
	}
}

func TestOnlyARefusalProvesThatAWriteHadNoEffect(t *testing.T) {
	for script, mayHaveWorked := range map[string]bool{
		"400": false, "307": false, "refused, refused, refused": false, "429 301": false,
		"302": true, "303": true, "lost, 400": true, "500, 500, 500": true, "lost, 409, 409": true,
	} {
		with(t, script, func(t *testing.T, s *server) {
			_, err := s.post(t.Context())
			require.Error(t, err)
			assert.Equal(t, mayHaveWorked, errors.As(err, new(*transport.OutcomeUnknownError)), err)
		})
	}
}

func TestAPauseHoldsBackEveryCallAndKeepsTheirOrder(t *testing.T) {
	for _, script := range []string{"429 30", "503 30"} {
		with(t, script, func(t *testing.T, s *server) {
			started := time.Now()
			early := transport.NewPlace()
			var calls sync.WaitGroup
			for _, path := range []string{"/first", "/second", "/early"} {
				ctx := t.Context()
				if path == "/early" {
					ctx = transport.WithPlace(ctx, early)
				}
				calls.Go(func() {
					assert.NoError(t, s.call(ctx, "GET", path))
					assert.Greater(t, time.Since(started), 30*time.Second)
				})
				<-time.After(time.Second)
			}
			calls.Wait()
			if script == "429 30" { // otherwise there is no pace, and they go together
				assert.Equal(t, []string{"/first", "/early", "/first", "/second"}, s.paths)
			}
		})
	}
}

func TestThePaceEasesAfterOneRefusal(t *testing.T) {
	with(t, "429 1", func(t *testing.T, s *server) {
		started := time.Now()
		var workers sync.WaitGroup
		for range 10 {
			workers.Go(func() {
				for range 100 {
					assert.NoError(t, s.call(t.Context(), "GET", "/a"))
				}
			})
		}
		workers.Wait()
		assert.Less(t, time.Since(started), 20*time.Second, "on the fake clock; without the refusal it takes 10")
	})
}

func TestAWriteIsNotSentLateUnlessItMayHaveWorkedAlready(t *testing.T) {
	for script, want := range map[string]error{"429 5": nil, "429 45": transport.ErrTooLate, "lost, 429 45": nil} {
		with(t, script, func(t *testing.T, s *server) {
			started := time.Now()
			_, err := s.post(transport.SendBy(t.Context(), started.Add(10*time.Second)))
			if want != nil {
				assert.NotContains(t, err.Error(), "gave up", "it spends no retries")
			}
			assert.ErrorIs(t, err, want)
		})
	}
}

func TestAnInterruptEndsAWaitButNotAWriteUnderWay(t *testing.T) {
	for script, want := range map[string]error{"429 60": context.Canceled, "slow": nil} {
		with(t, script, func(t *testing.T, s *server) {
			ctx, interrupt := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, interrupt)
			started := time.Now()
			_, err := s.post(ctx)
			assert.ErrorIs(t, err, want)
			assert.LessOrEqual(t, time.Since(started), 3*time.Second)
		})
	}
}

func TestReadsFailAtOnceInAnOutage(t *testing.T) {
	with(t, strings.Repeat("500,", 9), func(t *testing.T, s *server) {
		for range 3 {
			require.ErrorContains(t, s.call(t.Context(), "GET", "/a"), "gave up")
		}
		require.ErrorContains(t, s.call(t.Context(), "GET", "/a"), "was not sent")
		require.NoError(t, s.call(t.Context(), "POST", "/a"), "a write may fetch a lost secret")
		assert.NoError(t, s.call(t.Context(), "GET", "/a"))
	})
}

func TestTheServersTimeLiesBetweenItsBounds(t *testing.T) {
	for _, skew := range []time.Duration{0, 850 * time.Millisecond, -time.Hour, time.Hour + 300*time.Millisecond} {
		with(t, "", func(t *testing.T, s *server) {
			s.skew = skew
			assert.False(t, s.Clock.IsSet())
			require.NoError(t, s.call(t.Context(), "GET", "/a"))
			theirs := time.Now().Add(skew)
			assert.WithinRange(t, theirs, s.Clock.Earliest(), s.Clock.Latest())
			assert.Equal(t, time.Second+latency, s.Clock.Latest().Sub(s.Clock.Earliest()))
			assert.WithinRange(t, s.Clock.Now(), s.Clock.Earliest(), s.Clock.Latest())
		})
	}
}

func TestRetryAfterMayBeADate(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{now.Add(time.Minute).Format(http.TimeFormat): time.Minute, "7": 7 * time.Second, "soon": 0, "-1": 0} {
		response := &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {value}}}
		assert.Equal(t, want, transport.RetryAfter(response, now), value)
	}
}

func TestWaitsAndRetriesAreLoggedWithTheirReasons(t *testing.T) {
	with(t, "429 5, 500", func(t *testing.T, s *server) {
		var output bytes.Buffer
		require.NoError(t, s.call(tflogtest.RootLogger(t.Context(), &output), "GET", "/a"))
		lines, err := tflogtest.MultilineJSONDecode(&output)
		require.NoError(t, err)
		var reasons []any
		for _, line := range lines {
			if line["step"] == "GET /a" {
				reasons = append(reasons, line["reason"])
			}
		}
		assert.Equal(t, []any{"answered 429", "the rate limit", "answered 500"}, reasons)
	})
}
