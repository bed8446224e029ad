package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	firstPoll = 200 * time.Millisecond
	lastPoll  = 2 * time.Second
	// patience is how long to wait while nothing arrives. Sursa gives one attempt 10 seconds.
	patience = time.Minute
	// soon covers Sursa's first two waits between attempts, which are worth sitting out.
	soon = 7 * time.Minute
)

// await polls the log until the events have arrived or been refused, and returns those that it stopped waiting for.
// A failure that holds up the queue is an error.
func (r *repair) await(ctx context.Context, waiting []*event) ([]*event, error) {
	deadline := r.api.Now().Add(patience)
	for pause := firstPoll; len(waiting) > 0 && r.api.Now().Before(deadline); pause = min(2*pause, lastPoll) {
		if err := r.poll(ctx, pause, waiting); err != nil {
			return waiting, fmt.Errorf("%s, and then: %w", r.tally(), err)
		}
		before := len(waiting)
		waiting = slices.DeleteFunc(waiting, r.hasArrived)
		r.arrived += before - len(waiting)
		r.Count(r.arrived, r.total)

		if err := r.dealWithFailures(ctx); err != nil {
			return waiting, err
		}
		waiting = slices.DeleteFunc(waiting, func(e *event) bool { return slices.Contains(r.health.Refused, e.id) })

		now := r.api.Now()
		if len(waiting) < before {
			deadline = now.Add(patience)
		}
		if next := r.log.nextAttemptAt; next.Sub(now) < soon {
			deadline = later(deadline, next.Add(patience))
		}
	}
	return waiting, nil
}

// poll reads the log again, only as far back as the events that are awaited.
func (r *repair) poll(ctx context.Context, pause time.Duration, waiting []*event) (err error) {
	if err := r.api.Sleep(ctx, pause); err != nil {
		return err
	}
	oldest := slices.MinFunc(waiting, func(a, b *event) int { return a.queuedAt.Compare(b.queuedAt) })
	r.log, err = ReadLog(ctx, r.api, LogQuery{Webhook: r.Webhook.ID, Since: oldest.queuedAt, Watch: r.EventID})
	return err
}

func (r *repair) hasArrived(before *event) bool {
	if before.successes > 0 { // it was named although it had arrived, so only another success counts
		now := r.log.events[before.id]
		return now != nil && now.successes > before.successes
	}
	return r.log.Outcome(before.id) == Delivered
}

// dealWithFailures looks at every attempt that has failed since the last look, also at an event that is newer than this repair.
func (r *repair) dealWithFailures(ctx context.Context) error {
	for id, e := range r.log.events {
		before := cmp.Or(r.seen[id], &event{})
		isNew := e.failures > before.failures || e.lastAttempt.AttemptedAt.After(before.lastAttempt.AttemptedAt)
		isSettled := !e.isInQueue && id != r.EventID && r.log.Outcome(id) == Delivered
		// What failed before the window is not this repair's business.
		isOld := r.seen[id] == nil && e.lastAttempt.AttemptedAt.Before(r.health.LastAttempt.AttemptedAt)
		if !e.hasFailed() || !isNew || isSettled || isOld {
			continue
		}
		r.seen[id] = e
		if err := r.dealWithFailure(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// dealWithFailure sends a test event, to tell a receiver that is down again from one that refuses just this event.
func (r *repair) dealWithFailure(ctx context.Context, e *event) error {
	if code := e.lastAttempt.StatusCode; code != nil && *code == http.StatusGone {
		return r.disabled()
	}
	failure := fmt.Sprintf("For %s the receiver %s", e.id, r.api.Scrubber().WithURL(r.Webhook.URL).Text(Answer(e.lastAttempt.Outcome)))
	_, err := Test(ctx, r.Inventory, r.Webhook.ID)
	if _, isDown := errors.AsType[*BadAnswer](err); isDown {
		return r.incomplete(failure + ", and it fails a test event too. " + howToFix(e.lastAttempt.Outcome) + ", then run " + r.health.recoverCommand() + ".")
	}
	if err != nil {
		return err
	}
	// That may have been the tenth failure in a row, and a paused webhook would hold up every event for good.
	failed := inventory.SavedWebhook{ID: r.Webhook.ID, WrittenAt: e.lastAttempt.AttemptedAt}
	_, _ = r.Inventory.Fresh(ctx, failed, func(read sursa.Webhook) bool { return read.Status != sursa.StatusActive }) // reads may lag
	resumed, err := r.Inventory.ResumeIfPaused(ctx, r.Webhook.ID)
	if err != nil {
		return err
	}
	if resumed {
		r.Say("Sursa paused the webhook at that failure. Resumed it")
		r.log.nextAttemptAt = time.Time{} // resuming has changed it
	}
	if !e.isInQueue {
		r.Say(failure)
		r.health.Refused = append(r.health.Refused, e.id)
		return nil
	}
	behind := slices.DeleteFunc(r.log.with(Queued), func(other *event) bool { return other == e })
	heldUp := "all new events"
	if len(behind) > 0 {
		heldUp = Count(len(behind), "queued event") + " and all new ones"
	}
	r.health.oldestUndelivered = earlier(r.health.oldestUndelivered, e.queuedAt)
	return r.incomplete(fmt.Sprintf(
		"%s, although it accepts a test event. That event now holds up %s, for up to three days.%s "+
			"To release them, have the receiver answer 2xx to it, and run %s. %s",
		failure, heldUp, r.nextAttempt(), r.health.recoverCommand(), r.health.howToGetThemNow(e.id)))
}
