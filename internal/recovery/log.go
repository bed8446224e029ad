// Package recovery tells what became of each event that Sursa queued for a webhook, and has Sursa send what is missing.
// The provider and the commands are two fronts on it.
//
// [ReadLog] gives each event its [Outcome], and everything else is built on that: [Fleet] judges
// health, and [Recovery] repairs. Together they keep two promises. A webhook is called healthy only if
// each event has arrived or is on its way, and a repair finished only if each has arrived. And advice
// makes progress when it is followed, without holding up other events for one that the receiver refuses.
package recovery

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Window is how far back every front looks by default.
const Window = sursa.FeedRetention

// maxDeliveries is the most that is read of one log.
var maxDeliveries = 1_000_000

// ErrLogTooLong means that a log was given up before its end.
var ErrLogTooLong = sursa.LastingError(fmt.Sprintf("there are more than %d deliveries to read, so choose a shorter window", maxDeliveries))

// Outcome is what became of an event at one webhook.
type Outcome string

// The outcomes.
const (
	Delivered Outcome = "delivered"
	Queued    Outcome = "queued"
	Exhausted Outcome = "exhausted"
	NotSent   Outcome = "not sent" // the log does not have it
)

// LogQuery says what to read.
type LogQuery struct {
	Webhook sursa.ID
	// Since is where the window starts. A queue or an outage that began earlier is read to its start.
	Since time.Time
	Watch sursa.ID       // an event whose details are wanted even if it was delivered
	Read  func(rows int) // optional: called for each page
}

// Log is a webhook's deliveries, by event. Of those that were delivered it keeps next to nothing.
type Log struct {
	LastAttempt     sursa.Attempt // zero if there was none
	LastSuccessAt   time.Time
	UnknownStatuses []sursa.Status

	query     LogQuery
	delivered map[eventDigest]struct{}
	events    map[sursa.ID]*event // those with a row that has not succeeded or is still queued
	pages     int
	readAt    time.Time // when the reading ended, on the local clock

	// waitingSince is the later of when the oldest queued event was queued, and the last attempt at anything ahead of it.
	waitingSince  time.Time
	nextAttemptAt time.Time
	// startsInOutage means that nothing in the whole log was attempted promptly, so the trouble is older than the log.
	startsInOutage   bool
	sawPromptAttempt bool
	isWhole          bool // it was read to its end
	failures         int  // attempts
}

// eventDigest takes a third of the memory of an id.
type eventDigest [16]byte

func digestOf(id sursa.ID) eventDigest {
	sum := sha256.Sum256([]byte(id))
	return eventDigest(sum[:])
}

// ReadLog reads a webhook's log, newest first. With an error, it still returns what was read.
func ReadLog(ctx context.Context, client *sursa.Client, query LogQuery) (*Log, error) {
	log := &Log{query: query, delivered: map[eventDigest]struct{}{}, events: map[sursa.ID]*event{}}
	defer func() { log.readAt = client.Local.Now() }()
	rows := 0
	for page, err := range client.DeliveryPages(ctx, query.Webhook) {
		if err != nil {
			return log, err
		}
		log.pages++
		for _, row := range page.Rows {
			log.add(row)
		}
		if query.Read != nil {
			query.Read(len(page.Rows))
		}
		if page.IsLast {
			break
		}
		if log.needsNothingOlder(page.Rows, client.Now()) {
			return log, nil
		}
		rows += len(page.Rows)
		if rows >= maxDeliveries {
			return log, ErrLogTooLong
		}
	}
	log.isWhole = true
	log.startsInOutage = !log.sawPromptAttempt
	return log, nil
}

// needsNothingOlder relies on the order of the queue: what is older than a finished delivery was finished before it.
func (log *Log) needsNothingOlder(page []sursa.Delivery, now time.Time) bool {
	oldest := page[len(page)-1]
	since := log.query.Since
	wasFinished := hasArrived(oldest) && !isInQueue(oldest) && oldest.LastAttempt().AttemptedAt.Before(since)
	// A redelivery may have put a far older row back at the head of the queue.
	isHeldUpByOlder := log.isStalled(now) && log.blocker() == nil
	return sursa.ReachesBack(page, since) && wasFinished && !isHeldUpByOlder
}

// Outcome is the one place that says what became of an event. Any of its rows may have succeeded.
func (log *Log) Outcome(id sursa.ID) Outcome {
	_, isDelivered := log.delivered[digestOf(id)]
	switch found := log.events[id]; {
	case isDelivered:
		return Delivered
	case found == nil:
		return NotSent
	case found.isInQueue:
		return Queued
	}
	return Exhausted
}

func (log *Log) add(row sursa.Delivery) {
	last := row.LastAttempt()
	if last.AttemptedAt.After(log.LastAttempt.AttemptedAt) {
		log.LastAttempt = last
	}
	for _, attempt := range row.Attempts {
		if attempt.Succeeded() {
			log.LastSuccessAt = later(log.LastSuccessAt, attempt.AttemptedAt)
		} else {
			log.failures++
		}
		log.sawPromptAttempt = log.sawPromptAttempt || attempt.AttemptedAt.Sub(row.CreatedAt) < stallAfter
	}
	if !slices.Contains(sursa.DeliveryStatuses, string(row.Status)) && !slices.Contains(log.UnknownStatuses, row.Status) {
		log.UnknownStatuses = append(log.UnknownStatuses, row.Status)
	}

	if hasArrived(row) {
		log.delivered[digestOf(row.EventID)] = struct{}{}
	}
	if !hasArrived(row) || isInQueue(row) || row.EventID == log.query.Watch {
		if log.events[row.EventID] == nil {
			log.events[row.EventID] = &event{id: row.EventID, eventType: row.EventType, deliveryID: row.ID}
		}
		log.events[row.EventID].add(row)
	}
	if isInQueue(row) {
		log.waitingSince = row.CreatedAt
		log.nextAttemptAt = later(log.nextAttemptAt, row.NextAttemptAt)
	}
	if !log.waitingSince.IsZero() {
		log.waitingSince = later(log.waitingSince, last.AttemptedAt)
	}
}

// stallAfter is how long a queue may wait with no attempt made or scheduled.
const stallAfter = 15 * time.Minute

func (log *Log) isStalled(now time.Time) bool {
	return !log.waitingSince.IsZero() && now.Sub(later(log.waitingSince, log.nextAttemptAt)) >= stallAfter
}

// blocker returns the event whose failure holds up the queue, or nil. It may have arrived before, and been redelivered.
func (log *Log) blocker() *event {
	var found *event
	for _, e := range log.events {
		// Redelivered events wait with old failures, so the head is the one with a retry planned, or else the last to fail.
		isAhead := found == nil || cmp.Or(e.nextAttemptAt.Compare(found.nextAttemptAt), e.lastAttempt.AttemptedAt.Compare(found.lastAttempt.AttemptedAt)) > 0
		if e.isInQueue && e.hasFailed() && isAhead {
			found = e
		}
	}
	return found
}

// with returns the events that have an outcome, oldest first. An exhausted one counts from when Sursa gave up on it.
func (log *Log) with(outcome Outcome) []*event {
	var found []*event
	for id, e := range log.events {
		isInWindow := e.isInQueue || !later(e.queuedAt, e.lastAttempt.AttemptedAt).Before(log.query.Since)
		if isInWindow && log.Outcome(id) == outcome {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b *event) int {
		return cmp.Or(a.queuedAt.Compare(b.queuedAt), cmp.Compare(a.sequence, b.sequence))
	})
	return found
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// earlier takes the zero time for none.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
