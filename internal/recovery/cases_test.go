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
	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// on runs a test once for each kind of server.
func on(t *testing.T, test func(*testing.T, *world), servers ...string) {
	for _, variations := range append(servers, "") {
		t.Run(variations, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t.Context(), t, acc.Playing(variations))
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

var (
	usualRules recovery.Rules
	usualWork  recovery.Recovery
)

func ignoring(id string) recovery.Rules {
	return recovery.Rules{IgnoreEvents: []sursa.ID{sursa.ID(id)}}
}
func naming(id string) recovery.Recovery { return recovery.Recovery{EventID: sursa.ID(id)} }
func lastHour() recovery.Rules           { return recovery.Rules{Since: duration.Moment{Ago: time.Hour}} }

// one returns the finding or the remedy of a type.
func one[T any, Point any](t *testing.T, points []Point) T {
	for _, point := range points {
		if found, isIt := any(point).(T); isIt {
			return found
		}
	}
	t.Fatalf("there is no %T in %#v", *new(T), points)
	return *new(T)
}

func TestAnExhaustedEventShowsHoweverFarBack(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		missed := w.exhaust()
		w.publishMany(1500)
		w.Advance(10 * acc.Day)
		health := w.health(usualRules)
		assert.Equal(t, recovery.HasExhausted, health.Problem)
		assert.Equal(t, 1, health.Exhausted)
		assert.True(t, w.health(ignoring(missed)).Healthy())
		assert.False(t, w.health(ignoring(w.id)).Healthy(), "an event's id hides no webhook")
		w.Requests()
		assert.True(t, w.health(lastHour()).Healthy())
		assert.Equal(t, 2, w.Requests()[sandbox.AnyRoute], "the list, and one page of the log")

		assert.Equal(t, []recovery.Action{recovery.SendTest, recovery.Redeliver}, w.actions(usualWork))
		assert.Empty(t, w.repair(usualWork).Findings)
		assert.True(t, w.health(usualRules).Healthy())
		assert.Empty(t, w.repair(usualWork).Findings)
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
		want recovery.Problem
	}{
		"just queued":                   {rows("pending", "[]", never), 14 * time.Minute, recovery.NoProblem},
		"never attempted":               {rows("pending", "[]", never), 5 * acc.Day, recovery.Stalled},
		"scheduled for later":           {rows("pending", "[]", later), 5 * acc.Day, recovery.NoProblem},
		"scheduled, and then forgotten": {rows("pending", "[]", `"2000-01-02T00:00:00Z"`), 5 * acc.Day, recovery.Stalled},
		"pending with a failed attempt": {rows("pending", failed, never), 0, recovery.Failing},
		"another name for retrying":     {rows("deferred", failed, later), 0, recovery.Failing},
		"another name for exhausted":    {rows("dead", failed, never), 0, recovery.HasExhausted},
		"another name for succeeded":    {rows("done", strings.Replace(failed, "500", "200", 1), never), acc.Day, recovery.NoProblem},
		"a log that cannot be read":     {sandbox.ProxyPage(200), 0, recovery.Unknown},
	} {
		t.Run(name, func(t *testing.T) {
			on(t, func(t *testing.T, w *world) {
				w.publish()
				w.Advance(c.age)
				w.Inject(sandbox.ListDeliveries, sandbox.Always, c.log)
				assert.Equal(t, c.want, w.health(usualRules).Problem)
			})
		})
	}
}

func TestAQueueThatDrainsIsStillAwaited(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		missed := w.publishMany(300)
		require.Len(t, w.fleet(usualRules).ToRecover(t.Context(), nil).Rows, 1)
		assert.Equal(t, []recovery.Action{recovery.AwaitQueue}, w.actions(usualWork))
		assert.Empty(t, w.repair(usualWork).Findings)
		w.requireHas(missed...)
		assert.Empty(t, w.fleet(usualRules).ToRecover(t.Context(), nil).Rows)
	}, "pending-retries", "offset-cursors")
}

func TestPlanningWritesNothingAndNamesTheAttemptThatItWouldSpend(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		w.answer(http.StatusServiceUnavailable)
		head := w.publish()
		w.Advance(10 * time.Minute)
		w.answer(0)
		w.Requests()
		plan, err := w.plan(usualWork)
		require.NoError(t, err)
		requests := w.Requests()
		assert.Equal(t, requests[sandbox.AnyRoute], requests[sandbox.ReadWebhook]+requests[sandbox.ListWebhooks]+requests[sandbox.ListDeliveries])
		require.Len(t, plan.Steps, 3)
		assert.Equal(t, recovery.PushHead, plan.Steps[1].Action)
		assert.Equal(t, w.receiver.attemptsAt(head)+1, plan.Steps[1].Attempt)
		require.NoError(t, plan.Run(t.Context()))
		w.requireHas(head)
	})
}

func TestAnEventThatIsKnownToBeRefusedStaysOutOfTheQueue(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		w.receiver.refusesWith = http.StatusRequestEntityTooLarge
		refused := w.publishRefused()
		w.Advance(4 * acc.Day)
		w.publish() // a day after its last attempt
		w.Advance(0)
		refusal := one[recovery.Refusal](t, w.health(usualRules).Advice().Findings)
		assert.EqualValues(t, refused, refusal.Event)
		assert.Equal(t, http.StatusRequestEntityTooLarge, refusal.Answer.Code())
		assert.Equal(t, []recovery.Action{recovery.SendTest, recovery.LeaveOut}, w.actions(usualWork))
		advice := w.repair(usualWork)
		assert.Equal(t, []recovery.Finding{recovery.Tally{Total: 1}, refusal}, advice.Findings)
		assert.Contains(t, advice.Remedies, recovery.GiveUp{Event: refusal.Event})
		live := w.publish()
		w.Advance(0)
		w.requireHas(live)

		clear(w.receiver.refuses)
		assert.Empty(t, w.repair(naming(refused)).Findings)
		assert.True(t, w.health(usualRules).Healthy())
		assert.Empty(t, w.repair(naming(live)).Findings)
		assert.Equal(t, 2, w.receiver.attemptsAt(live), "a named event is sent again although it has arrived")
		assert.Contains(t, w.repair(naming("evt_0")).Findings, recovery.NotInLog{Event: "evt_0"})
	}, redeliveries...)
}

func TestAnAnswerAboutTheReceiverIsNoRefusal(t *testing.T) {
	for _, status := range []int{401, 403, 404, 408, 429, 502, 503, 504} {
		on(t, func(t *testing.T, w *world) {
			w.receiver.refusesWith = status
			w.publishRefused()
			w.publish()
			w.Advance(4 * acc.Day)
			assert.Equal(t, []recovery.Action{recovery.SendTest, recovery.Redeliver}, w.actions(usualWork), status)
		})
	}
}

func TestWhereNothingHasArrivedSinceAnEventIsRedelivered(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		refused := sursa.ID(w.publishRefused())
		w.Advance(4 * acc.Day)
		assert.Equal(t, recovery.FixReceiverOrSecret, one[recovery.Recover](t, w.health(usualRules).Advice().Remedies).First)
		advice := w.repair(usualWork)
		if strings.Contains(t.Name(), "immediate") {
			assert.False(t, one[recovery.Refusal](t, advice.Findings).OthersArrived)
			return
		}
		assert.Equal(t, refused, one[recovery.HoldsUp](t, advice.Findings).Event)
		assert.Equal(t, []sursa.ID{refused}, one[recovery.Bypass](t, advice.Remedies).Replay.Skip)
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
		for _, rules := range []recovery.Rules{usualRules, lastHour()} {
			health := w.health(rules)
			assert.Equal(t, 1299, health.Queued)
			assert.WithinDuration(t, started, health.FailingSince, time.Second)
			assert.Equal(t, 503, health.LastAttempt.Code())
			assert.Empty(t, health.Notes)
		}
		wait(15)
		assert.Len(t, w.health(usualRules).Notes, 1, "that events will leave the feed")
		w.Advance(15 * acc.Day)
		w.answer(0)
		assert.Contains(t, w.repair(naming(w.publish())).Findings, recovery.IsPaused)
		assert.Contains(t, w.repair(usualWork).Findings, recovery.OlderMayBeLost)
		assert.True(t, w.health(usualRules).Healthy())
	})
}

func TestARefusalToRedeliverARetryingEventStopsNothing(t *testing.T) {
	for span, isSoon := range map[time.Duration]bool{0: true, acc.Day: false} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t.Context(), t, acc.Playing("no-redelivery-while-retrying,immediate-redelivery"))
			defer w.end()
			exhausted := w.exhaust()
			w.publish()
			w.Advance(0)
			w.answer(http.StatusServiceUnavailable)
			retrying := w.publish()
			w.Advance(span)
			w.answer(0)
			advice := w.repair(usualWork)
			w.requireHas(exhausted)
			assert.Equal(t, isSoon, w.receiver.has(retrying), "it sits out a retry that is a minute away")
			if !isSoon {
				assert.True(t, one[recovery.NextAttempt](t, advice.Findings).At.After(w.Now()))
			}
		})
	}
}

func TestRecoverSaysWhyTheReceiverFailedAgain(t *testing.T) {
	for _, status := range []int{401, 410} {
		on(t, func(t *testing.T, w *world) {
			w.exhaust()
			w.Inject(sandbox.Redeliver, 1, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				w.answer(status)
				next.ServeHTTP(rw, r)
			})
			advice := w.repair(usualWork)
			if status == 410 {
				assert.Contains(t, advice.Findings, recovery.IsDisabled)
			} else {
				assert.Equal(t, 401, one[recovery.DownAgain](t, advice.Findings).Answer.Code())
				assert.Contains(t, advice.Remedies, recovery.Recover{First: recovery.FixSecret})
			}
		})
	}
}

func TestAdviceForAThinWebhookStaysThin(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		w.Admin("PATCH", "/v1/webhooks/"+w.id, `{"payload":"thin","events":["card.published","card.updatd"]}`)
		w.answer(http.StatusGone)
		w.publish()
		w.Advance(0)
		health := w.health(usualRules)
		replay := one[recovery.Replace](t, health.Advice().Remedies).Then
		assert.True(t, replay.IsThin)
		assert.Equal(t, []string{"card.published", "card.updatd"}, replay.Types)
		assert.WithinDuration(t, w.Now().Add(-time.Minute), replay.Since, 2*time.Second)
		assert.Equal(t, []string{sursa.Misspelling("card.updatd")}, health.Notes)
	})
}

func TestNotesAndAuditsThatNeedNoFailure(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		first := w.id
		w.register()
		assert.Len(t, w.fleet(usualRules).CheckAll(t.Context()).Rows[1].Notes, 1, "that it is a duplicate")
		assert.Empty(t, w.health(recovery.Rules{IgnoreWebhooks: []sursa.ID{sursa.ID(first)}}).Notes)
		w.Advance(2 * acc.Day)
		findings := w.health(recovery.Rules{MaxSecretAge: acc.Day}).Advice().Findings
		if strings.Contains(t.Name(), "no-rotation-fields") {
			assert.Contains(t, findings, recovery.SecretAgeUnknown)
		} else {
			assert.Equal(t, 2000, one[recovery.SecretIsOld](t, findings).IssuedAt.Year())
		}
		for _, row := range w.fleet(usualRules).Check(t.Context(), []string{"404", acc.HookURL + "/gone"}).Rows {
			assert.Equal(t, recovery.Missing, row.Problem)
		}
		future := recovery.Rules{Since: duration.Moment{At: w.Now().Add(acc.Day)}}
		require.ErrorIs(t, w.health(future).Err, recovery.ErrFutureWindow)
		_, err := w.plan(recovery.Recovery{Rules: future})
		assert.ErrorIs(t, err, recovery.ErrFutureWindow)
	}, "no-rotation-fields")
}

func TestALogWithoutEndIsUnknown(t *testing.T) {
	defer recovery.LimitDeliveries(400)()
	on(t, func(t *testing.T, w *world) {
		w.publishMany(401)
		w.Advance(0)
		health := w.health(usualRules)
		assert.Equal(t, recovery.Unknown, health.Problem)
		assert.True(t, health.Truncated())
	})
}

func TestARedeliveryThatPausesTheWebhookDoesNotLeaveItPaused(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		refused := w.publishRefused()
		w.Advance(4 * acc.Day)
		one[recovery.HoldsUp](t, w.repair(usualWork).Findings)
		assert.Equal(t, "active", w.Webhooks()[0].Status)
		later := w.publish()
		assert.NotContains(t, w.actions(recovery.Recovery{Rules: ignoring(refused)}), recovery.PushHead)
		w.Advance(4 * acc.Day)
		assert.True(t, w.receiver.has(later))
		assert.NotEmpty(t, w.repair(usualWork).Findings)
		assert.Empty(t, w.repair(recovery.Recovery{Rules: ignoring(refused)}).Findings)
	}, "lagging-reads")
}

func TestAPauseWhoseFailuresHaveLeftTheLogMeansThatEventsMayBeLost(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		w.answer(http.StatusServiceUnavailable)
		for range 4 {
			w.publish()
			w.Advance(9 * acc.Day)
		}
		w.answer(0)
		assert.Contains(t, w.repair(usualWork).Findings, recovery.OlderMayBeLost)
	})
}

func TestANamedEventThatArrivedBeforeAndFailsNowIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t.Context(), t, acc.Playing("immediate-redelivery"))
		defer w.end()
		id := w.publish()
		w.Advance(time.Minute)
		w.receiver.change(func() { w.receiver.refuses[id] = true })
		assert.EqualValues(t, id, one[recovery.Refusal](t, w.repair(naming(id)).Findings).Event)
	})
}
