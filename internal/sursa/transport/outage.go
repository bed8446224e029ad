package transport

import (
	"sync"
	"time"
)

const (
	// outageThreshold calls that give up, with no answer between them, mean that Sursa is down.
	outageThreshold = 3
	outagePause     = 10 * time.Second
)

// outage makes calls fail at once while Sursa is down, so that a large plan fails as soon
// as a small one.
type outage struct {
	mu         sync.Mutex
	failures   int
	latest     error
	latestAt   time.Time
	answeredAt time.Time
}

// note counts a call that gave up.
func (o *outage) note(ex *exchange, now time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.answeredAt.After(ex.startedAt) { // or else others got answers meanwhile, and the trouble is this call's own
		o.failures++
	}
	if isWaitError(ex.failure) {
		o.failures = outageThreshold // the whole group waits, so one such failure is proof enough
	}
	o.latest = ex.failure
	o.latestAt = now
}

func (o *outage) end(now time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failures = 0
	o.answeredAt = now
}

// isOn tells whether calls get just one attempt, which lasts until Sursa answers again.
func (o *outage) isOn() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.failures >= outageThreshold
}

// check returns the latest failure while calls are not even sent, and otherwise nil.
func (o *outage) check(now time.Time) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failures < outageThreshold || now.Sub(o.latestAt) > outagePause {
		return nil
	}
	return o.latest
}
