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
	// longLogInterval is how often a log of several pages is read while its queue drains.
	longLogInterval = 10 * time.Second
)

// await polls the log until the events that it waits for have arrived or been refused, or its patience ends.
// A failure that holds up the queue is an error.
func (p *Plan) await(ctx context.Context) error {
	deadline := p.api.Now().Add(patience)
	for pause := firstPoll; len(p.waiting) > 0 && p.api.Now().Before(deadline); pause = min(2*pause, lastPoll) {
		if err := p.poll(ctx, pause); err != nil {
			return fmt.Errorf("%s, and then: %w", p.tally.clause(), err)
		}
		before := len(p.waiting)
		p.waiting = slices.DeleteFunc(p.waiting, p.hasArrived)
		p.tally.Arrived += before - len(p.waiting)
		p.Count(p.tally)
		if err := p.dealWithFailures(ctx); err != nil {
			return err
		}

		now := p.api.Now()
		if len(p.waiting) < before {
			deadline = now.Add(patience)
		}
		if next := p.log.nextAttemptAt; next.Sub(now) < soon {
			deadline = later(deadline, next.Add(patience))
		}
	}
	return nil
}

// poll reads the log again, only as far back as the events that are awaited.
func (p *Plan) poll(ctx context.Context, pause time.Duration) (err error) {
	if err := p.api.Sleep(ctx, pause); err != nil {
		return err
	}
	for p.log.pages > 1 && p.api.Local.Now().Sub(p.log.readAt) < longLogInterval && p.isNewestQueued(ctx) {
		pause = min(2*pause, lastPoll)
		if err := p.api.Sleep(ctx, pause); err != nil {
			return err
		}
	}
	oldest := slices.MinFunc(p.waiting, func(a, b *event) int { return a.queuedAt.Compare(b.queuedAt) })
	p.log, err = ReadLog(ctx, p.api, LogQuery{Webhook: p.health.Webhook.ID, Since: oldest.queuedAt, Watch: p.EventID})
	return err
}

// isNewestQueued tells from one page that the queue has not drained yet. An error is left for the next read to report.
func (p *Plan) isNewestQueued(ctx context.Context) bool {
	newest, _ := p.api.Deliveries(ctx, p.health.Webhook.ID, sursa.DeliveryFilter{Limit: 1})
	return slices.ContainsFunc(newest.Rows, isInQueue)
}

func (p *Plan) hasArrived(before *event) bool {
	if before.successes > 0 { // it was named although it had arrived, so only another success counts
		now := p.log.events[before.id]
		return now != nil && now.successes > before.successes
	}
	return p.log.Outcome(before.id) == Delivered
}

// dealWithFailures looks at every attempt that has failed since the last look, also at an event that is newer than this recovery.
func (p *Plan) dealWithFailures(ctx context.Context) error {
	for id, e := range p.log.events {
		before := cmp.Or(p.seen[id], &event{})
		isNew := e.failures > before.failures || e.lastAttempt.AttemptedAt.After(before.lastAttempt.AttemptedAt)
		isSettled := !e.isInQueue && id != p.EventID && p.log.Outcome(id) == Delivered
		// What failed before the window is not this recovery's business.
		isOld := p.seen[id] == nil && e.lastAttempt.AttemptedAt.Before(p.health.LastAttempt.AttemptedAt)
		if !e.hasFailed() || !isNew || isSettled || isOld {
			continue
		}
		p.seen[id] = e
		if err := p.dealWithFailure(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// dealWithFailure sends a test event, to tell a receiver that is down again from one that refuses just this event.
func (p *Plan) dealWithFailure(ctx context.Context, e *event) error {
	webhook := p.health.Webhook
	answer := p.api.Scrubbed(e.lastAttempt.Outcome, webhook)
	if answer.Code() == http.StatusGone {
		return p.disabled()
	}
	_, err := Test(ctx, p.Inventory, webhook.ID)
	if _, isDown := errors.AsType[*BadAnswer](err); isDown {
		return p.incomplete(Advice{}.finding(DownAgain{e.id, answer}).advising(Recover{First: fixFor(answer)}))
	}
	if err != nil {
		return err
	}

	// That may have been the tenth failure in a row, and a paused webhook would hold up every event for good.
	failed := inventory.SavedWebhook{ID: webhook.ID, WrittenAt: e.lastAttempt.AttemptedAt}
	_, _ = p.Inventory.Fresh(ctx, failed, func(read sursa.Webhook) bool { return read.Status != sursa.StatusActive }) // reads may lag
	if err := p.resume(ctx, "Sursa paused the webhook at that failure. Resumed it"); err != nil {
		return err
	}

	if !e.isInQueue {
		p.health.Refused = append(p.health.Refused, Refusal{Event: e.id, Answer: answer})
		p.waiting = slices.DeleteFunc(p.waiting, func(other *event) bool { return other.id == e.id })
		return nil
	}
	behind := slices.DeleteFunc(p.log.with(Queued), func(other *event) bool { return other == e })
	p.health.oldestUndelivered = earlier(p.health.oldestUndelivered, e.queuedAt)
	advice := p.withNextAttempt(Advice{}.finding(HoldsUp{Event: e.id, Answer: answer, Behind: len(behind)}))
	return p.incomplete(advice.advising(Recover{First: AcceptEvent}, p.health.bypass(e.id), GiveUp{Event: e.id, IsQueued: true}))
}
