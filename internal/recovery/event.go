package recovery

import (
	"net/http"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// attemptsPerDelivery is how often Sursa tries before it gives up.
const attemptsPerDelivery = 9

// event sums up the rows of one event. A redelivery may be a new row, or more attempts in the old one.
type event struct {
	id, deliveryID sursa.ID // of its newest row
	eventType      string
	queuedAt       time.Time
	sequence       int64
	isInQueue      bool
	nextAttemptAt  time.Time

	rows                int
	failures, successes int
	firstFailureAt      time.Time
	lastAttempt         sursa.Attempt
}

// add takes an event's rows newest first.
func (e *event) add(row sursa.Delivery) {
	e.rows++
	e.queuedAt = row.CreatedAt
	e.sequence = row.Sequence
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
	if last := row.LastAttempt(); last.AttemptedAt.After(e.lastAttempt.AttemptedAt) {
		e.lastAttempt = last
	}
}

// hasFailed tells whether its latest attempt did.
func (e *event) hasFailed() bool { return e.failures > 0 && !e.lastAttempt.Succeeded() }

// aboutTheReceiver are the answers that say nothing about one event. Zero is no answer.
var aboutTheReceiver = []int{
	0, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusRequestTimeout,
	http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
}

// showsRefused tells whether the receiver may refuse this very event, while it takes others. Redelivering
// it could then hold up a working queue for days.
func (log *Log) showsRefused(e *event) bool {
	othersArrivedSince := !log.LastSuccessAt.Before(e.lastAttempt.AttemptedAt)
	return e.hasFailed() && othersArrivedSince && !slices.Contains(aboutTheReceiver, e.lastAttempt.Code())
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
