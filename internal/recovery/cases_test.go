package recovery_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// on runs a test once for each kind of server.
func on(t *testing.T, test func(*testing.T, *world), servers ...string) {
	for _, variations := range append(servers, "") {
		t.Run(variations, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t.Context(), t, variations)
				defer w.end()
				test(t, w)
			})
		})
	}
}

func (w *world) publishMany(count int) (ids []string) {
	for range count {
		ids = append(ids, w.publish())
	}
	return ids
}

// exhaust has Sursa give up on one event, during an outage that is over afterwards.
func (w *world) exhaust() string {
	w.answer(http.StatusServiceUnavailable)
	id := w.publish()
	w.Advance(4 * acc.Day)
	w.answer(0)
	return id
}

func (w *world) requireHas(ids ...string) {
	require.Empty(w.t, slices.DeleteFunc(ids, w.receiver.has))
}

var redeliveries = []string{"redelivery-rows", "immediate-redelivery", "redelivery-rows,immediate-redelivery"}

func TestAnExhaustedEventShowsHoweverFarBack(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		missed := w.exhaust()
		w.publishMany(1500)
		w.Advance(10 * acc.Day)
		assert.Regexp(t, `EXHAUSTED +active +0 +1 `, w.expect(2, "status"))
		w.expect(0, "status", "-ignore", missed)
		w.Requests()
		w.expect(0, "status", "-since", "1h")
		assert.Equal(t, 2, w.Requests()[sandbox.AnyRoute], "the list, and one page of the log")

		assert.Contains(t, w.expect(0, "recover", "-all", "-dry-run"), "Would redeliver card.published "+missed)
		assert.Contains(t, w.expect(0, "recover", "-all"), "1 of 1 delivery arrived")
		w.expect(0, "status")
		assert.Contains(t, w.expect(0, "recover", w.id), "No delivery is queued or exhausted")
		assert.Equal(t, 10, w.receiver.attemptsAt(missed), "it is sent again just once")
	}, redeliveries...)
}

func TestWhatTheLogSaysOfAQueue(t *testing.T) {
	rows := func(status, attempts, nextAttempt string) sandbox.Fault {
		return sandbox.EditReply(func(row sandbox.Object) {
			row["status"], row["attempts"], row["next_attempt_at"] = []byte(strconv.Quote(status)), []byte(attempts), []byte(nextAttempt)
		})
	}
	const failed, never, later = `[{"number":1,"attempted_at":"2000-01-01T00:00:03Z","status_code":500}]`, "null", `"2001-01-01T00:00:00Z"`
	for name, c := range map[string]struct {
		log  sandbox.Fault
		age  time.Duration
		want string
	}{
		"just queued":                   {rows("pending", "[]", never), 14 * time.Minute, "ok"},
		"never attempted":               {rows("pending", "[]", never), 5 * acc.Day, "STALLED"},
		"scheduled for later":           {rows("pending", "[]", later), 5 * acc.Day, "ok"},
		"scheduled, and then forgotten": {rows("pending", "[]", `"2000-01-02T00:00:00Z"`), 5 * acc.Day, "STALLED"},
		"pending with a failed attempt": {rows("pending", failed, never), 0, "FAILING"},
		"another name for retrying":     {rows("deferred", failed, later), 0, "FAILING"},
		"another name for exhausted":    {rows("dead", failed, never), 0, "EXHAUSTED"},
		"another name for succeeded":    {rows("done", strings.Replace(failed, "500", "200", 1), never), acc.Day, "ok"},
		"a log that cannot be read":     {sandbox.ProxyPage(200), 0, "UNKNOWN"},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, func(t *testing.T, w *world) {
				w.publish()
				w.Advance(c.age)
				w.Inject(sandbox.ListDeliveries, sandbox.Always, c.log)
				exitCode, output := w.run("status")
				assert.Regexp(t, `hooks.example.com +`+c.want+` `, output)
				assert.Equal(t, c.want == "ok", exitCode == 0)
			})
		})
	}
}

func TestAnInterruptedRecoverWaitsForTheQueueWhenItIsRunAgain(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		w.answer(http.StatusServiceUnavailable)
		missed := w.publishMany(300)
		w.Advance(time.Hour)
		w.answer(0)
		exitCode, output := w.runFor(time.Second, "recover", "-all")
		require.Equal(t, 1, exitCode, output)
		require.False(t, w.receiver.has(missed[299]))

		assert.NotContains(t, w.expect(0, "recover", "-all"), "No webhook needs")
		w.requireHas(missed...)
	}, "pending-retries", "immediate-redelivery")
}

func TestAnEventThatIsKnownToBeRefusedStaysOutOfTheQueue(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		refused := w.publishRefused()
		w.publish()
		w.Advance(4 * acc.Day)
		output := w.expect(2, "status")
		assert.Contains(t, output, "The receiver refuses "+refused)
		assert.NotContains(t, output, "works again")
		assert.Contains(t, w.expect(0, "recover", "-all", "-dry-run"), "Would leave out "+refused)
		assert.Contains(t, w.expect(2, "recover", "-all"), "0 of 1 delivery arrived. The receiver refuses "+refused)
		live := w.publish()
		w.Advance(0)
		w.requireHas(live)

		clear(w.receiver.refuses)
		assert.Contains(t, w.expect(0, "recover", w.id, "-event", refused, "-dry-run"), "Would redeliver")
		w.expect(0, "recover", w.id, "-event", refused)
		w.expect(0, "status")
		w.expect(0, "recover", w.id, "-event", live)
		assert.Equal(t, 2, w.receiver.attemptsAt(live), "a named event is sent again although it has arrived")
		assert.Contains(t, w.expect(2, "recover", w.id, "-event", "evt_"+strings.Repeat("0", 32)), "Its log has no event")
	}, redeliveries...)
}

func TestWhereTheLogCannotTellAnEventIsRedeliveredOnce(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		refused := w.publishRefused()
		w.Advance(4 * acc.Day)
		w.publish() // too late to say anything about the one before
		w.Advance(0)
		output := w.expect(2, "recover", w.id)
		if strings.Contains(t.Name(), "immediate") {
			assert.Contains(t, output, "The receiver refuses "+refused)
		} else {
			assert.Regexp(t, `now holds up all new events.* have the receiver answer 2xx to it.* -skip `+refused, output)
		}
		w.Advance(4 * acc.Day)
		attempts := w.receiver.attemptsAt(refused)
		w.expect(2, "recover", w.id)
		assert.Equal(t, attempts, w.receiver.attemptsAt(refused))
	}, redeliveries...)
}

func TestAnOutageLongerThanTheFeed(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		w.answer(http.StatusServiceUnavailable)
		started := w.Now()
		wait := func(days int) {
			for range days {
				w.publishMany(130)
				w.Advance(acc.Day)
			}
		}
		wait(10)
		for _, window := range []string{"30d", "1h"} {
			output := w.expect(2, "status", "-json", "-since", window)
			assert.Contains(t, output, `"queued": 1299`)
			assert.Contains(t, output, `"failing_since": "`+started.Format("2006-01-02T15:04:05"))
			assert.Contains(t, output, `"last_status_code": 503`)
			assert.NotContains(t, output, "notes")
		}
		wait(15)
		assert.Contains(t, w.expect(2, "status"), "Undelivered events leave the feed from 2000-01-31")
		w.Advance(15 * acc.Day)
		w.answer(0)
		assert.Contains(t, w.expect(2, "recover", w.id, "-event", w.publish()), "It is paused")
		assert.Regexp(t, `(\d+) of \d+ deliveries arrived. The outage began before .* older events may be lost`, w.expect(2, "recover", "-all"))
		w.expect(0, "status")
	})
}

func TestARefusalToRedeliverARetryingEventStopsNothing(t *testing.T) {
	for span, exitCode := range map[time.Duration]int{0: 0, acc.Day: 2} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t.Context(), t, "no-redelivery-while-retrying,immediate-redelivery")
			defer w.end()
			exhausted := w.exhaust()
			w.publish()
			w.Advance(0)
			w.answer(http.StatusServiceUnavailable)
			retrying := w.publish()
			w.Advance(span)
			w.answer(0)
			output := w.expect(exitCode, "recover", w.id)
			w.requireHas(exhausted)
			assert.Equal(t, exitCode == 0, w.receiver.has(retrying), "it sits out a retry that is a minute away")
			assert.Equal(t, exitCode == 2, strings.Contains(output, "Its next attempt is at"))
		})
	}
}

func TestRecoverSaysWhyTheReceiverFailedAgain(t *testing.T) {
	for status, want := range map[int]string{401: "fails a test event too. The receiver may hold another secret", 410: "replace the webhook"} {
		on(t, func(t *testing.T, w *world) {
			w.exhaust()
			w.Inject(sandbox.Redeliver, 1, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				w.answer(status)
				next.ServeHTTP(rw, r)
			})
			assert.Contains(t, w.expect(2, "recover", w.id), want)
		})
	}
}

func TestAdviceForAThinWebhookStaysThin(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		w.Admin("PATCH", "/v1/webhooks/"+w.id, `{"payload":"thin","events":["card.published","card.updatd"]}`)
		w.answer(http.StatusGone)
		w.publish()
		w.Advance(0)
		output := w.expect(2, "status")
		assert.Contains(t, output, "-events card.published,card.updatd -payload thin -to URL")
		assert.Contains(t, output, `Note: "card.updatd" looks like a misspelling`)
	})
}

func TestNotesAndAuditsThatNeedNoFailure(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		first := w.id
		w.register()
		assert.Contains(t, w.expect(0, "status"), "same URL, events and payload as webhook "+first)
		assert.NotContains(t, w.expect(0, "status", "-ignore", first), "same URL")
		w.Advance(2 * acc.Day)
		want := "Its secret dates from 2000-01-01"
		if strings.Contains(t.Name(), "no-rotation-fields") {
			want = "Sursa does not say how old"
		}
		assert.Contains(t, w.expect(2, "status", "-max-secret-age", "1d"), want)
		assert.Contains(t, w.expect(2, "status", "404", acc.HookURL+"/gone"), "has no such webhook")
		assert.Contains(t, w.expect(1, "status", "-since", "2100-01-01"), "in the future")
		assert.Contains(t, w.expect(1, "recover", w.id, "-since", "2100-01-01"), "in the future")
	}, "no-rotation-fields")
}

func TestAWebhookThatIsDeletedWhileItIsListedIsLeftOut(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		w.Inject(sandbox.ListDeliveries, 1, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			w.Admin("DELETE", "/v1/webhooks/"+w.id, "")
			next.ServeHTTP(rw, r)
		})
		assert.Contains(t, w.expect(0, "status"), "0 of 0 webhooks")
		w.Inject(sandbox.ListWebhooks, sandbox.Always, sandbox.Status(405, ""))
		assert.Contains(t, w.expect(1, "status"), "name them by id")
	})
}

func TestWhenSursaIsDownAFleetFailsAboutAsSoonAsOneWebhook(t *testing.T) {
	for _, route := range []sandbox.Route{sandbox.AnyRoute, sandbox.ListDeliveries, sandbox.TestWebhook} {
		on(t, func(t *testing.T, w *world) {
			names := []string{"recover"}
			for range 600 {
				w.register()
				names = append(names, w.id)
			}
			w.Inject(route, sandbox.Always, sandbox.Status(503, ""))
			started := time.Now()
			assert.Equal(t, 600, strings.Count(w.expect(1, names...), "is not recovered"))
			assert.Less(t, time.Since(started), 32*time.Second, "on the fake clock; one call's retries take up to 16 s")
		})
	}
}

func TestALogWithoutEndIsUnknown(t *testing.T) {
	defer recovery.LimitDeliveries(400)()
	on(t, func(t *testing.T, w *world) {
		w.publishMany(401)
		w.Advance(0)
		output := w.expect(1, "status", "-json")
		assert.Contains(t, output, `"problem": "unknown"`)
		assert.Contains(t, output, `"truncated": true`)
	})
}

func TestARedeliveryThatPausesTheWebhookDoesNotLeaveItPaused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t.Context(), t, "lagging-reads")
		defer w.end()
		refused := w.publishRefused()
		w.Advance(4 * acc.Day)
		assert.Contains(t, w.expect(2, "recover", w.id), "Sursa paused the webhook at that failure. Resumed it.")
		later := w.publish()
		assert.NotContains(t, w.expect(2, "recover", w.id, "-ignore", refused), "Redelivering")
		w.Advance(4 * acc.Day)
		assert.True(t, w.receiver.has(later))
		w.expect(2, "recover", w.id)
		w.expect(0, "recover", w.id, "-ignore", refused)
	})
}
