package sursa

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// Clock is the local time.
type Clock interface {
	Now() time.Time
	// RealSpan returns how long a timer must run for span to pass on this clock.
	// A test's clock jumps ahead instead, and returns zero.
	RealSpan(span time.Duration) time.Duration
}

// SystemClock is the real [Clock].
type SystemClock struct{}

// Now returns the current time.
func (SystemClock) Now() time.Time { return time.Now() }

// RealSpan returns span.
func (SystemClock) RealSpan(span time.Duration) time.Duration { return span }

// Sleep returns early, with the context's error, if the context ends.
func Sleep(ctx context.Context, clock Clock, span time.Duration) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	select {
	case <-time.After(clock.RealSpan(span)):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// serverClock follows Sursa's time by the Date header of its replies.
type serverClock struct {
	local   Clock
	isSet   atomic.Bool
	skew    atomic.Int64 // Sursa's clock minus ours, or zero if they nearly agree
	minSkew atomic.Int64 // the least that it can be
	maxSkew atomic.Int64 // the most that it can be
}

func (c *serverClock) set(header http.Header, sentAt time.Time) {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return
	}
	// Date is rounded down to a second, so a small difference says nothing.
	latest := date.Add(time.Second)
	skew := latest.Sub(c.local.Now())
	if skew.Abs() < 2*time.Second {
		skew = 0
	}
	c.skew.Store(int64(skew))
	c.minSkew.Store(int64(date.Sub(c.local.Now())))
	c.maxSkew.Store(int64(latest.Sub(sentAt)))
	c.isSet.Store(true)
}

func (c *serverClock) now() time.Time { return c.at(c.local.Now()) }

// at returns what Sursa's clock showed at a local time.
func (c *serverClock) at(local time.Time) time.Time {
	return local.Add(time.Duration(c.skew.Load())).UTC()
}

// latest returns a time that Sursa's clock has certainly not passed.
func (c *serverClock) latest() time.Time {
	return c.local.Now().Add(time.Duration(c.maxSkew.Load())).UTC().Truncate(time.Microsecond)
}

// Now returns the time at Sursa, whose timestamps deadlines are measured from. So a
// machine with a wrong clock rotates on time, and a sandbox's clock moves schedules too.
// Until the first reply it is the local time.
func (c *Client) Now() time.Time { return c.clock.now() }

// Earliest returns a time that Sursa's clock has certainly reached.
func (c *Client) Earliest() time.Time {
	return c.config.Clock.Now().Add(time.Duration(c.clock.minSkew.Load())).UTC()
}

// Sleep waits on the client's clock.
func (c *Client) Sleep(ctx context.Context, span time.Duration) error {
	return Sleep(ctx, c.config.Clock, span)
}

// TimeOf returns a moment's time at Sursa. A span costs a request if Sursa has not answered yet.
func (c *Client) TimeOf(ctx context.Context, moment duration.Moment) time.Time {
	if moment.Ago > 0 && !c.clock.isSet.Load() {
		_, _ = c.organisation(ctx) // the call that follows reports any trouble
	}
	return moment.Time(c.Now())
}
