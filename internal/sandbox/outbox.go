package sandbox

import (
	"math/rand/v2"
	"net/http"
	"time"
)

// retryWaits are the waits between the nine attempts.
var retryWaits = [...]time.Duration{
	time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 24 * time.Hour, 24 * time.Hour,
}

const (
	retryJitter       = 0.2
	maxRetryAfter     = 24 * time.Hour
	failuresToPause   = 10
	maxLoggedAttempts = 50 // per delivery, which can be redelivered without end
)

// outbox sends one webhook's deliveries, one at a time and in order.
type outbox struct {
	log            []*delivery // oldest first
	queue          []*delivery
	lastSequence   int
	failuresInARow int
	sending        bool
	wakeAt         time.Time // zero unless the webhook is in the schedule
	heapIndex      int
}

// drop forgets a delivery whose event has left the feed.
func (o *outbox) drop(d *delivery) {
	d.queued = false
	d.expired = true
	for len(o.log) > 0 && o.log[0].expired {
		o.log[0] = nil
		o.log = o.log[1:]
	}
	o.trimQueue()
}

func (o *outbox) trimQueue() {
	for len(o.queue) > 0 && !o.queue[0].queued {
		o.queue[0] = nil
		o.queue = o.queue[1:]
	}
}

// nextDelivery returns the delivery that goes out next, or nil if none may.
func (w *webhook) nextDelivery() *delivery {
	if w.deleted || w.status != statusActive || len(w.queue) == 0 {
		return nil
	}
	return w.queue[0]
}

// enqueue makes a delivery due now. One that is queued already keeps its place.
func (s *Server) enqueue(d *delivery) {
	if !d.queued {
		d.queued = true
		d.status = deliveryPending
		d.failures = 0
		d.webhook.queue = append(d.webhook.queue, d)
	}
	d.dueAt = s.now()
	s.dispatch(d.webhook)
}

// dispatch starts the webhook's next attempt if it is due, and otherwise schedules it.
func (s *Server) dispatch(w *webhook) {
	d := w.nextDelivery()
	if d == nil || w.sending || s.lifetime.Err() != nil {
		return
	}
	if d.dueAt.After(s.now()) {
		s.wakeAt(w, d.dueAt)
		return
	}
	w.sending = true
	s.attempt(d, func(made wireAttempt) {
		s.recordAttempt(d, made)
		w.sending = false
	})
}

// attempt sends a delivery in the background, logs the attempt and hands it to done.
func (s *Server) attempt(d *delivery, done func(wireAttempt)) {
	s.inFlight++
	attempt := wireAttempt{Number: d.nextAttemptNumber(), AttemptedAt: s.now()}
	message := s.compose(d, false)
	go func() {
		attempt.outcome = s.send(message)
		s.mu.Lock()
		defer s.mu.Unlock()
		d.attempts = append(d.attempts[max(0, len(d.attempts)+1-maxLoggedAttempts):], attempt)
		done(attempt)
		s.inFlight--
		s.dispatch(d.webhook)
		s.idle.Broadcast()
	}()
}

func (s *Server) recordAttempt(d *delivery, attempt wireAttempt) {
	w := d.webhook
	defer w.trimQueue()
	if attempt.succeeded() {
		d.status = deliverySucceeded
		d.queued = false
		w.failuresInARow = 0
		return
	}

	d.failures++
	w.failuresInARow++
	gone := attempt.answered(http.StatusGone)
	if gone {
		w.status = statusDisabled
	} else if w.failuresInARow >= failuresToPause && w.status == statusActive {
		w.status = statusPaused
	}
	if w.status != statusActive {
		s.replicate(w)
		s.log.Printf("webhook %s is %s", w.id, w.status)
	}
	if gone || d.failures > len(retryWaits) {
		d.status = deliveryExhausted
		d.queued = false
		return
	}
	wait := time.Duration(float64(retryWaits[d.failures-1]) * (1 + retryJitter*(2*rand.Float64()-1)))
	wait = max(wait, min(attempt.retryAfter, maxRetryAfter))
	d.status = deliveryRetrying
	d.dueAt = s.now().Add(wait).Truncate(time.Millisecond)
}
