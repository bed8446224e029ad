package transport

import (
	"net/http"
	"net/http/httptrace"
	"sync"
	"time"
)

// doubt tracks whether Sursa may have acted on a call.
type doubt struct {
	mu       sync.Mutex
	inFlight bool
	written  int       // requests that left this machine
	refused  int       // those that Sursa certainly did not act on
	effectBy time.Time // when the first of the others had ended, on Sursa's clock
	onClear  func()    // called, if set, when an attempt ends and leaves no doubt
}

func (d *doubt) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	if d.onClear != nil && !d.inFlight && d.written <= d.refused {
		d.onClear()
	}
}

// whenClear calls stop as soon as no request is in flight or in doubt, which may be now.
func (d *doubt) whenClear(stop func()) { d.update(func() { d.onClear = stop }) }

func (d *doubt) exists() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.written > d.refused
}

func (d *doubt) wasSent() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.written > 0
}

// doubtTracker keeps the doubt of each exchange.
type doubtTracker struct {
	next  http.RoundTripper
	clock *ServerClock
}

func (t doubtTracker) RoundTrip(request *http.Request) (*http.Response, error) {
	ex := exchangeOf(request.Context())
	d := &ex.doubt
	d.update(func() { d.inFlight = true })
	// Each write counts, because net/http itself repeats a request whose idle connection had closed.
	trace := &httptrace.ClientTrace{WroteHeaders: func() { d.update(func() { d.written++ }) }}
	response, err := t.next.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	d.update(func() {
		d.inFlight = false
		if err == nil && ex.wasRefused() {
			d.refused++
		}
		if d.written > d.refused && d.effectBy.IsZero() {
			d.effectBy = t.clock.Latest()
		}
	})
	return response, err
}

// wasRefused tells whether the latest reply proves that its own request had no effect.
func (ex *exchange) wasRefused() bool {
	switch ex.reply.Status {
	case http.StatusConflict:
		return !ex.MayBeRunning(ex.reply)
	case http.StatusFound, http.StatusSeeOther: // with which a server points at the result of a POST
		return false
	}
	return ex.reply.Status >= 300 && ex.reply.Status < 500
}
