package sandbox

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	deliveryPending   = "pending"
	deliveryRetrying  = "retrying"
	deliverySucceeded = "succeeded"
	deliveryExhausted = "exhausted"
)

type delivery struct {
	record
	id        wireID
	webhook   *webhook
	event     *event
	sequence  int
	status    string
	queued    bool
	expired   bool
	createdAt time.Time
	dueAt     time.Time
	failures  int // since it was last queued
	attempts  []wireAttempt
}

func (d *delivery) nextAttemptNumber() int {
	if len(d.attempts) == 0 {
		return 1
	}
	return d.attempts[len(d.attempts)-1].Number + 1
}

type wireAttempt struct {
	Number      int       `json:"number"`
	AttemptedAt time.Time `json:"attempted_at"`
	outcome
}

type wireDelivery struct {
	ID            wireID        `json:"id"`
	EventID       string        `json:"event_id"`
	EventType     string        `json:"event_type"`
	Sequence      int           `json:"sequence"`
	Status        string        `json:"status"`
	CreatedAt     time.Time     `json:"created_at"`
	NextAttemptAt *time.Time    `json:"next_attempt_at"`
	Attempts      []wireAttempt `json:"attempts"`
}

func (s *Server) showDelivery(d *delivery) *wireDelivery {
	if d.expired {
		return nil
	}
	shown := &wireDelivery{
		ID: d.id, EventID: d.event.wire.ID, EventType: d.event.wire.Type, Sequence: d.sequence,
		Status: s.showStatus(d.status), CreatedAt: d.createdAt, Attempts: append([]wireAttempt{}, d.attempts...),
	}
	if d.status == deliveryRetrying {
		shown.NextAttemptAt = &d.dueAt
		if s.options.PendingRetries {
			shown.Status = s.showStatus(deliveryPending)
		}
	}
	return shown
}

func (s *Server) addDelivery(w *webhook, e *event, at time.Time) *delivery {
	w.lastSequence++
	d := &delivery{record: record{s.nextSerial()}, webhook: w, event: e, sequence: w.lastSequence, createdAt: at, status: deliveryPending}
	d.id = s.idFor("dlv_", d.serial)
	w.log = append(w.log, d)
	e.deliveries = append(e.deliveries, d)
	return d
}

func (s *Server) listDeliveries(c call, w *webhook) reply { return page(s, c, w.log, s.showDelivery) }

func (s *Server) redeliver(c call, w *webhook) reply {
	id := wireID(c.PathValue("delivery"))
	serial, _ := strconv.ParseInt(strings.TrimPrefix(string(id), "dlv_"), 10, 64) // a malformed id finds nothing
	i, found := slices.BinarySearchFunc(w.log, serial, func(d *delivery, serial int64) int { return cmp.Compare(d.serial, serial) })
	if !found || w.log[i].id != id || w.log[i].expired {
		return notFound("delivery")
	}
	if w.status == statusDisabled {
		return refuseDisabled()
	}
	d := w.log[i]
	if s.options.NoRedeliveryWhileRetrying && d.status == deliveryRetrying {
		return failure(http.StatusConflict, "delivery_in_progress", "this delivery is still being retried")
	}
	if s.options.RedeliveryRows {
		d = s.addDelivery(w, d.event, s.now().Truncate(time.Second))
		c.org.feed.bytes += bytesPerRecord
	}
	if s.options.ImmediateRedelivery {
		s.sendOutsideQueue(d)
	} else {
		s.enqueue(d)
	}
	return reply{status: http.StatusAccepted, body: encode(s.showDelivery(d))}
}

// sendOutsideQueue makes one attempt now. If that fails, a delivery that is queued keeps its place and its schedule.
func (s *Server) sendOutsideQueue(d *delivery) {
	s.attempt(d, func(made wireAttempt) {
		if made.succeeded() {
			d.status = deliverySucceeded
			d.queued = false
			d.webhook.trimQueue()
		} else if !d.queued && d.status != deliverySucceeded {
			d.status = deliveryExhausted
		}
	})
}

func (s *Server) resumeWebhook(c call, w *webhook) reply {
	if w.status == statusDisabled {
		return refuseDisabled()
	}
	if w.status == statusPaused {
		w.status = statusActive
		w.failuresInARow = 0
		if next := w.nextDelivery(); next != nil {
			s.enqueue(next)
		}
	}
	return ok(s.showWebhook(c, w))
}

func refuseDisabled() reply {
	return failure(http.StatusUnprocessableEntity, "webhook_disabled", "the webhook was disabled when its receiver answered 410")
}

// testWebhook sends one event outside the queue, the feed and the log.
func (s *Server) testWebhook(c call, w *webhook) reply {
	d := &delivery{record: record{s.nextSerial()}, webhook: w, event: c.org.newEvent(Event{Type: "webhook.test"})}
	message := s.compose(d, true)
	s.mu.Unlock()
	result := s.send(message)
	s.mu.Lock()
	return ok(struct {
		Delivered bool `json:"delivered"`
		outcome
	}{result.succeeded(), result})
}
