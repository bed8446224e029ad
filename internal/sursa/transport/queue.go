package transport

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// WaitBudget is how long a call waits while the rate limit lets nothing through. In a queue that moves, it waits for its turn.
const WaitBudget = 5 * time.Minute

// WaitError means that a call has given up, since the rate limit would let nothing through for the whole [WaitBudget].
type WaitError struct {
	Wait time.Duration // what is left of the pause
}

func (e *WaitError) Error() string {
	cause := "the rate limit lets nothing through, and waiting on"
	if e.Wait > WaitBudget {
		cause = "a wait of " + e.Wait.Round(time.Second).String()
	}
	return fmt.Sprintf("%s would exceed the %s that one call may spend waiting", cause, WaitBudget)
}

func isWaitError(err error) bool { return errors.As(err, new(*WaitError)) }

// ErrTooLate means that a write was not sent, because its turn came after the time in [SendBy].
var ErrTooLate = errors.New("its turn came too long after the read that it depends on")

// Place is a place in the queue. The lowest goes first.
type Place int64

var lastPlace atomic.Int64

// NewPlace returns a place behind all earlier ones.
func NewPlace() Place { return Place(lastPlace.Add(1)) }

type (
	placeKey        struct{}
	sendByKey       struct{}
	waitingSinceKey struct{}
)

// WithPlace lets several calls share a place, so that a write does not go to the back of the queue behind its read.
func WithPlace(ctx context.Context, place Place) context.Context {
	return context.WithValue(ctx, placeKey{}, place)
}

func placeIn(ctx context.Context) Place {
	if place, isShared := ctx.Value(placeKey{}).(Place); isShared {
		return place
	}
	return NewPlace()
}

// WaitingSince counts a call's [WaitBudget] from a local time, for a caller that has already waited for another call.
func WaitingSince(ctx context.Context, since time.Time) context.Context {
	return context.WithValue(ctx, waitingSinceKey{}, since)
}

// SendBy makes a call fail with [ErrTooLate] rather than be sent after a local time.
// Once one of its requests may have taken effect, it is repeated however late.
func SendBy(ctx context.Context, latest time.Time) context.Context {
	return context.WithValue(ctx, sendByKey{}, latest)
}

// queue lets the requests under one rate limit go in turn, at its pace.
type queue struct {
	clock Clock

	mu      sync.Mutex
	pace    pace
	waiting []*waiter // by place
	// stopDispatching is set while a goroutine gives the waiters their turns. Only that one sleeps.
	stopDispatching context.CancelFunc
}

// waiter is a request that wants to go.
type waiter struct {
	place  Place
	since  time.Time // when its budget began
	sendBy time.Time // zero for any time
	turn   chan turn
}

type turn struct {
	slot slot
	err  error
}

// await returns when it is the waiter's turn. If it has to wait, it first tells for how long at least.
func (q *queue) await(ctx context.Context, w waiter, mustWait func(time.Duration)) (slot, error) {
	if ctx.Err() != nil {
		return slot{}, ctx.Err()
	}
	w.turn = make(chan turn, 1)
	if wait := q.join(&w); wait > 0 {
		mustWait(wait)
	}
	select {
	case given := <-w.turn:
		return given.slot, given.err
	case <-ctx.Done():
		q.leave(&w)
		return slot{}, ctx.Err()
	}
}

func (q *queue) join(w *waiter) (wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	behind := slices.IndexFunc(q.waiting, func(other *waiter) bool { return other.place > w.place })
	if behind < 0 {
		behind = len(q.waiting)
	}
	q.waiting = slices.Insert(q.waiting, behind, w)

	wait = q.giveTurns()
	if wait > 0 && q.stopDispatching == nil {
		var dispatching context.Context
		dispatching, q.stopDispatching = context.WithCancel(context.Background())
		go q.dispatch(dispatching, wait)
	}
	return wait
}

func (q *queue) leave(w *waiter) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, func(other *waiter) bool { return other == w })
	q.giveTurns()
}

// dispatch runs until nobody waits.
func (q *queue) dispatch(ctx context.Context, wait time.Duration) {
	for Sleep(ctx, q.clock, wait) == nil {
		q.mu.Lock()
		wait = q.giveTurns()
		q.mu.Unlock()
	}
}

// giveTurns lets go whoever may go now, and turns away whoever has waited in vain.
// It returns how long it is until the next turn, or zero if nobody waits.
func (q *queue) giveTurns() time.Duration {
	now := q.clock.Now()
	for len(q.waiting) > 0 && !q.pace.nextAt().After(now) {
		first := q.waiting[0]
		q.waiting = q.waiting[1:]
		if !first.sendBy.IsZero() && now.After(first.sendBy) {
			first.turn <- turn{err: ErrTooLate}
		} else {
			first.turn <- turn{slot: q.pace.take(now)}
		}
	}

	next := q.pace.nextAt()
	q.waiting = slices.DeleteFunc(q.waiting, func(w *waiter) bool {
		isInVain := next.Sub(w.since) > WaitBudget && next.Sub(q.pace.lastOpenAt) > WaitBudget
		if isInVain {
			w.turn <- turn{err: &WaitError{next.Sub(now)}}
		}
		return isInVain
	})
	if len(q.waiting) > 0 {
		return next.Sub(now)
	}
	if q.stopDispatching != nil {
		q.stopDispatching()
		q.stopDispatching = nil
	}
	return 0
}

// note learns from a reply. A 503 may ask for a pause too.
func (q *queue) note(sent slot, isRefusal bool, pause time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := q.clock.Now()
	switch {
	case isRefusal:
		q.pace.noteRefusal(sent, pause, now)
	case pause > 0:
		q.pace.pause(pause, now)
	default:
		q.pace.noteAnswer(now)
	}
}
