package transport

import (
	"errors"
	"sync"
	"time"
)

const (
	// outageThreshold reads that give up, with no answer between them, mean that Sursa is down.
	outageThreshold = 3
	outagePause     = 10 * time.Second
)

// outage makes reads fail at once while Sursa is down, so that a large plan fails as soon
// as a small one. Writes are always sent, since one of them may be collecting a secret.
type outage struct {
	clock Clock

	mu       sync.Mutex
	failures int
	latest   error
	latestAt time.Time
}

func (o *outage) note(failure error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failures++
	if errors.Is(failure, errWaitTooLong) {
		o.failures = outageThreshold // the gate is everyone's, so one such failure is proof enough
	}
	o.latest, o.latestAt = failure, o.clock.Now()
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failures = 0
}

// isOn tells whether reads get just one attempt, which lasts until Sursa answers again.
func (o *outage) isOn() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.failures >= outageThreshold
}

// check returns the latest failure while reads are not even sent, and otherwise nil.
func (o *outage) check() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failures < outageThreshold || o.clock.Now().Sub(o.latestAt) > outagePause {
		return nil
	}
	return o.latest
}
