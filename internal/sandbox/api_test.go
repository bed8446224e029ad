package sandbox

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEveryPathNeedsTheKey(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		for _, path := range []string{"/v1/webhooks", "/_sandbox/clock", "/_sandbox/events", "/nowhere"} {
			assert.Equal(t, http.StatusUnauthorized, r.request("POST", path, "{}", "Authorization", "Bearer wrong").Code, path)
		}
	})
}

func TestBadInputNamesTheField(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		for _, bad := range []string{
			"http://example.com", "https://localhost", "https://a.LOCALHOST./", "https://127.0.0.1", "https://10.0.0.1",
			"https://[::1]", "https://[::ffff:192.168.0.1]", "https://100.64.0.1", "https://",
		} {
			assert.Contains(t, r.request("PATCH", path, `{"url":"`+bad+`"}`).Body.String(), `"field":"url"`, bad)
		}
		for _, c := range [][4]string{
			{"PATCH", path, `{"events":[]}`, "events"},
			{"PATCH", path, `{"events":["card.*"]}`, "events"},
			{"PATCH", path, `{"payload":"fat"}`, "payload"},
			{"POST", path + "/rotate-secret", `{"overlap_hours":169}`, "overlap_hours"},
			{"POST", "/_sandbox/events", `{"type":"card published"}`, "type"},
			{"POST", "/_sandbox/events", `{"type":"card.published","object":"card"}`, "object"},
			{"POST", "/_sandbox/clock", `{"advance":"-1h"}`, "advance"},
			{"GET", "/v1/webhook-events?limit=201", "", "limit"},
			{"GET", "/v1/webhook-events?cursor=x", "", "cursor"},
			{"GET", "/v1/webhook-events?created_since=today", "", "created_since"},
		} {
			assert.Contains(t, r.request(c[0], c[1], c[2]).Body.String(), `"field":"`+c[3]+`"`, c)
		}
		assert.Equal(t, hookURL, r.Webhooks()[0].URL)
		assert.Equal(t, http.StatusRequestEntityTooLarge, r.request("POST", "/_sandbox/events", strings.Repeat(" ", maxRequestBytes+1)).Code)
	})
}

func TestOverlapEnds(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		secrets := func() []string { return r.Webhooks()[0].Secrets }
		r.request("POST", path+"/rotate-secret", "")
		second := secrets()[0]
		r.request("POST", path+"/rotate-secret", "")
		assert.Equal(t, []string{second}, secrets()[1:], "the oldest secret ends")
		r.Advance(24*time.Hour - time.Second)
		assert.Len(t, secrets(), 2)
		r.Advance(time.Second)
		assert.Len(t, secrets(), 1)

		r.request("POST", path+"/rotate-secret", `{"overlap_hours":0}`)
		assert.Len(t, secrets(), 1)
		r.request("POST", path+"/rotate-secret", "")
		r.request("POST", path+"/revoke-previous-secret", "")
		assert.Len(t, secrets(), 1)
	})
}

func TestIdempotencyKeyReplaysAndConflicts(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		release := make(chan struct{})
		r.answer = func(http.ResponseWriter, *http.Request) { <-release }
		first := make(chan string)
		go func() { first <- r.request("POST", path+"/test", "", "Idempotency-Key", "k").Body.String() }()
		synctest.Wait()
		assert.Contains(t, r.request("POST", path+"/test", "", "Idempotency-Key", "k").Body.String(), "idempotency_in_progress")
		close(release)
		assert.Equal(t, <-first, r.request("POST", path+"/test", "", "Idempotency-Key", "k").Body.String())
		assert.Len(t, r.received, 1)
	})
}

func TestFeedFiltersPagesAndExpires(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		read := func(query string) (ids []string) {
			for cursor := ""; ; {
				page := decoded[struct {
					Data []struct{ ID string }
					Next string `json:"next_cursor"`
				}](r, "GET", "/v1/webhook-events?limit=2&"+query+cursor, "")
				for _, e := range page.Data {
					ids = append(ids, e.ID)
				}
				if page.Next == "" {
					return ids
				}
				cursor = "&cursor=" + url.QueryEscape(page.Next)
			}
		}
		old := r.publishCard()
		r.Advance(20 * 24 * time.Hour)
		a, question, b := r.publishCard(), r.Publish(Event{Type: "question.unanswered"}), r.publishCard()

		assert.Equal(t, []string{b, question, a, old}, read(""))
		assert.Equal(t, []string{b, a, old}, read("type=card.*"))
		assert.Equal(t, []string{b, question, a}, read("created_since=2000-01-21T00:00:00Z"))
		r.Advance(10*24*time.Hour + time.Second)
		assert.Equal(t, []string{b, question, a}, read(""))
		assert.Equal(t, http.StatusNotFound, r.request("GET", "/v1/webhook-events/"+old, "").Code)
	})
}

func TestLatencyAndRateLimit(t *testing.T) {
	withRig(t, Options{Latency: time.Millisecond, RateLimit: 2}, func(t *testing.T, r *rig) {
		started := time.Now()
		var answers []string
		for range 3 {
			answer := r.request("GET", "/v1/webhooks", "")
			answers = append(answers, strconv.Itoa(answer.Code)+answer.Header().Get("Retry-After"))
		}
		assert.Equal(t, []string{"200", "200", "4291"}, answers)
		assert.Equal(t, 3*time.Millisecond, time.Since(started))
		r.Advance(time.Second)
		assert.Equal(t, http.StatusOK, r.request("GET", "/v1/webhooks", "").Code)
	})
}
