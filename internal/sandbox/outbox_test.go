package sandbox

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const week = 7 * 24 * time.Hour

func TestOnly2xxSucceeds(t *testing.T) {
	for status, want := range map[int]string{
		200: deliverySucceeded, 204: deliverySucceeded, 299: deliverySucceeded,
		302: deliveryRetrying, 307: deliveryRetrying, 400: deliveryRetrying, 500: deliveryRetrying,
	} {
		withRig(t, Options{}, func(t *testing.T, r *rig) {
			r.register(hookURL)
			r.answerWith(status, "")
			r.publishCard()
			assert.Equal(t, want, r.deliveries()[0].status, status)
			assert.Len(t, r.received, 1, "a redirect is not followed")
		})
	}
}

func TestReceiverHasTenSeconds(t *testing.T) {
	for delay, want := range map[time.Duration]string{9999 * time.Millisecond: deliverySucceeded, 10001 * time.Millisecond: deliveryRetrying} {
		withRig(t, Options{}, func(t *testing.T, r *rig) {
			r.register(hookURL)
			r.answer = func(_ http.ResponseWriter, request *http.Request) {
				select {
				case <-time.After(delay):
				case <-request.Context().Done():
				}
			}
			r.publishCard()
			d := r.deliveries()[0]
			require.Equal(t, want, d.status)
			assert.Equal(t, min(delay, 10*time.Second).Milliseconds(), d.attempts[0].DurationMS)
			if want == deliveryRetrying {
				assert.Nil(t, d.attempts[0].StatusCode)
				assert.Equal(t, "no answer within 10s", *d.attempts[0].Error)
			}
		})
	}
}

func TestNineAttemptsWithJitterThenExhaustedThenRedelivered(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		r.answerWith(500, "")
		id := r.publishCard()
		r.Advance(week)

		d := r.deliveries()[0]
		require.Equal(t, deliveryExhausted, d.status)
		require.Len(t, d.attempts, 9)
		varied := false
		for i, minutes := range []float64{1, 5, 30, 120, 300, 600, 1440, 1440} {
			waited := d.attempts[i+1].AttemptedAt.Sub(d.attempts[i].AttemptedAt).Minutes()
			assert.InEpsilon(t, minutes, waited, 0.2001)
			varied = varied || waited != minutes
		}
		assert.True(t, varied, "the waits have jitter")

		r.answerWith(200, "")
		require.Equal(t, http.StatusAccepted, r.request("POST", fmt.Sprint(path, "/deliveries/", d.id, "/redeliver"), "").Code)
		assert.Equal(t, strings.Fields("1 2 3 4 5 6 7 8 9 10"), r.headers("X-KB-Attempt"))
		assert.Equal(t, id, r.headers("webhook-id")[9])
		assert.Equal(t, deliverySucceeded, d.status)
	})
}

func TestRetriesRunWithoutAnAdvance(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.register(hookURL)
		r.answerWith(500, "")
		r.publishCard()
		<-time.After(2 * time.Minute) // on the fake clock
		synctest.Wait()
		assert.Len(t, r.received, 2)
	})
}

func TestRetryAfter(t *testing.T) {
	for _, c := range []struct {
		status   int
		header   string
		min, max time.Duration
	}{
		{429, "3600", time.Hour, time.Hour},
		{503, "Sat, 01 Jan 2000 02:00:00 GMT", 2 * time.Hour, 2 * time.Hour},
		{503, "99999999999999999999", 24 * time.Hour, 24 * time.Hour},
		{429, "1", 48 * time.Second, 72 * time.Second},
		{429, "soon", 48 * time.Second, 72 * time.Second},
		{500, "3600", 48 * time.Second, 72 * time.Second},
	} {
		withRig(t, Options{}, func(t *testing.T, r *rig) {
			r.register(hookURL)
			r.answerWith(c.status, c.header)
			r.publishCard()
			assert.WithinRange(t, r.deliveries()[0].dueAt, r.Now().Add(c.min), r.Now().Add(c.max), c)
		})
	}
}

func TestGoneDisablesForGood(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		r.answerWith(410, "")
		r.publishCard()
		r.publishCard()
		r.Advance(week)
		assert.Equal(t, statusDisabled, r.Webhooks()[0].Status)
		assert.Equal(t, http.StatusUnprocessableEntity, r.request("POST", path+"/resume", "").Code)
		assert.Len(t, r.headers("webhook-id"), 1)
	})
}

func TestTenFailuresPauseAndResumeSendsTheQueueInOrder(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		r.answerWith(500, "")
		r.publishCard()
		r.Advance(week)
		require.Equal(t, statusActive, r.Webhooks()[0].Status, "after nine failures")
		r.publishCard()
		r.Advance(week)
		require.Equal(t, statusPaused, r.Webhooks()[0].Status)
		r.publishCard()
		r.publishCard()
		r.Advance(week)
		require.Len(t, r.received, 10)

		r.answerWith(200, "")
		r.request("POST", path+"/resume", "")
		assert.Equal(t, []string{"2", "3", "4"}, r.headers("X-KB-Sequence")[10:])
		assert.Equal(t, statusActive, r.Webhooks()[0].Status)
	})
}

func TestSuccessResetsTheFailureCount(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.register(hookURL)
		for _, status := range []int{500, 200, 500} {
			r.answerWith(status, "")
			r.publishCard()
			r.Advance(week)
		}
		assert.Len(t, r.received, 19)
		assert.Equal(t, statusActive, r.Webhooks()[0].Status)
	})
}

func TestARetryHoldsBackLaterDeliveries(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.register(hookURL)
		r.answerWith(500, "")
		for range 3 {
			r.publishCard()
		}
		r.Advance(2 * time.Minute)
		r.answerWith(200, "")
		r.Advance(10 * time.Minute)
		assert.Equal(t, strings.Fields("1 1 1 2 3"), r.headers("X-KB-Sequence"))
	})
}

func TestWebhooksSendOneAtATimeAndNeverWaitForEachOther(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.register("https://hooks.example.com/stuck")
		r.register(hookURL)
		r.answer = func(_ http.ResponseWriter, request *http.Request) {
			if strings.HasSuffix(request.URL.Path, "stuck") {
				<-request.Context().Done()
			}
		}
		for range 3 {
			r.publishCard()
		}
		synctest.Wait()
		perURL := map[string]int{}
		for _, delivery := range r.received {
			perURL[delivery.url]++
		}
		assert.Equal(t, map[string]int{"http://127.0.0.1:1/base/stuck": 1, "http://127.0.0.1:1/base/in": 3}, perURL)
	})
}

func TestDeliveryShape(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		path := r.register("https://user:pw@hooks.example.com/a%2Fb?token=1")
		r.Advance(week)
		r.Publish(Event{Type: "card.updated"})
		id := r.Publish(Event{Type: "card.published", Data: []byte(`{"n":9007199254740993}`)})
		require.Equal(t, []string{id}, r.headers("X-KB-Event-Id"))
		full := r.received[0]
		assert.Equal(t, "http://user:pw@127.0.0.1:1/base/a%2Fb?token=1", full.url)
		assert.Equal(t, "Basic dXNlcjpwdw==", full.header.Get("Authorization"))
		assert.JSONEq(t, `{"id":"`+id+`","type":"card.published","created_at":"2000-01-08T00:00:00Z","org_id":1,"api_version":"1.60.0",
			"object":{"type":"card","id":"c1"},"data":{"n":9007199254740993},"sequence":1,"payload":"full","test":false}`, string(full.body))
		keyring, err := verify.NewKeyring(r.Webhooks()[0].Secrets...)
		require.NoError(t, err)
		require.NoError(t, keyring.Verify(full.header, full.body, time.Now()), "signatures keep the real time")

		r.request("PATCH", path, `{"payload":"thin"}`)
		r.publishCard()
		r.Advance(0)
		assert.NotContains(t, string(r.received[1].body), `"data"`)

		r.answerWith(418, "")
		assert.JSONEq(t, `{"delivered":false,"status_code":418,"duration_ms":0,"error":null}`, r.request("POST", path+"/test", "").Body.String())
		assert.Contains(t, string(r.received[2].body), `"test":true`)
	})
}

func TestUnforwardedHostsGoToTheSinkAndTheLogHidesTokens(t *testing.T) {
	var log strings.Builder
	withRig(t, Options{Log: &log}, func(t *testing.T, r *rig) {
		r.register("https://me:hunter2@other.example.com/x?token=hunter2")
		r.publishCard()
		assert.Equal(t, 204, *r.deliveries()[0].attempts[0].StatusCode)
		assert.Empty(t, r.received)
		assert.Contains(t, log.String(), "attempt 1 to other.example.com: 204")
		assert.NotContains(t, log.String(), "hunter2")
	})
}

func TestMemoryStaysBounded(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.feed.budget = 100 << 10
		r.register(hookURL)
		r.answerWith(500, "")
		for range 5000 {
			r.publishCard()
		}
		assert.LessOrEqual(t, len(r.deliveries()), 50)
		assert.LessOrEqual(t, len(r.webhooks[0].queue), 50)
		assert.Len(t, r.feed.byID, len(r.deliveries()))

		r.Advance(31 * 24 * time.Hour)
		assert.Empty(t, r.deliveries())
		assert.Empty(t, r.webhooks[0].queue)
		assert.Zero(t, r.feed.bytes)
	})
}
