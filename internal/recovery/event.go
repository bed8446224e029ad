package recovery

import (
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	attemptsPerDelivery = 9
	// straightAfter allows for an attempt's 10 seconds, and for Sursa to get to the next delivery.
	straightAfter = 30 * time.Second
)

// event sums up the rows of one event. A redelivery may be a new row, or more attempts in the old one.
type event struct {
	id, deliveryID sursa.ID // of its newest row
	eventType      string
	queuedAt       time.Time
	sequence       int64
	isInQueue      bool
	nextAttemptAt  time.Time

	rows, failedRows    int
	failures, successes int
	firstFailureAt      time.Time
	lastAttempt         sursa.Attempt
	nextSucceeded       bool // the delivery behind it did, straight after Sursa gave up on this one
}

// add takes an event's rows newest first, each with the row that follows it in the queue.
func (e *event) add(row, next sursa.Delivery) {
	e.rows++
	e.queuedAt, e.sequence = row.CreatedAt, row.Sequence
	if isInQueue(row) {
		e.isInQueue = true
		e.nextAttemptAt = later(e.nextAttemptAt, row.NextAttemptAt)
	}
	for _, attempt := range row.Attempts {
		if attempt.Succeeded() {
			e.successes++
		} else {
			e.failures++
			e.firstFailureAt = earlier(e.firstFailureAt, attempt.AttemptedAt)
		}
	}
	last := row.LastAttempt()
	if last.AttemptedAt.After(e.lastAttempt.AttemptedAt) {
		e.lastAttempt = last
	}
	if len(row.Attempts) > 0 && !last.Succeeded() {
		e.failedRows++
		gap := next.LastAttempt().AttemptedAt.Sub(last.AttemptedAt)
		succeededAtOnce := len(next.Attempts) == 1 && next.Attempts[0].Succeeded()
		e.nextSucceeded = e.nextSucceeded || !isInQueue(row) && succeededAtOnce && gap >= 0 && gap <= straightAfter
	}
}

// hasFailed tells whether its latest attempt did.
func (e *event) hasFailed() bool { return e.failures > 0 && !e.lastAttempt.Succeeded() }

// isRefused tells whether the log shows that the receiver refuses this very event. Redelivering
// it could hold up the whole queue for days.
func (e *event) isRefused() bool {
	failedAfterRedelivery := e.failures > attemptsPerDelivery || e.failedRows > 1
	return e.nextSucceeded || failedAfterRedelivery
}

// hasArrived goes by the attempts too, since a redelivery may have made a succeeded row pending again.
func hasArrived(row sursa.Delivery) bool {
	return row.Status == sursa.DeliverySucceeded || slices.ContainsFunc(row.Attempts, sursa.Attempt.Succeeded)
}

func isInQueue(row sursa.Delivery) bool {
	switch row.Status {
	case sursa.DeliveryPending, sursa.DeliveryRetrying:
		return true
	case sursa.DeliverySucceeded, sursa.DeliveryExhausted:
		return false
	}
	// Under a name that we do not know, it is on its way only if an attempt is still to come.
	return len(row.Attempts) == 0 || !row.NextAttemptAt.IsZero()
}
