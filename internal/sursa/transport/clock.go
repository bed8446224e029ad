package transport

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"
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

// ServerClock follows Sursa's time by the Date header of its replies. Deadlines are measured from Sursa's
// timestamps, so with this a machine with a wrong clock rotates on time, and a sandbox's clock moves schedules too.
// Until the first reply it shows the local time.
type ServerClock struct {
	Local Clock

	isSet   atomic.Bool
	skew    atomic.Int64 // Sursa's clock minus ours, or zero if they nearly agree
	minSkew atomic.Int64 // the least that it can be
	maxSkew atomic.Int64 // the most that it can be
}

func (c *ServerClock) set(header http.Header, sentAt time.Time) {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return
	}
	// Date is rounded down to a second, so a small difference says nothing.
	latest := date.Add(time.Second)
	skew := latest.Sub(c.Local.Now())
	if skew.Abs() < 2*time.Second {
		skew = 0
	}
	c.skew.Store(int64(skew))
	c.minSkew.Store(int64(date.Sub(c.Local.Now())))
	c.maxSkew.Store(int64(latest.Sub(sentAt)))
	c.isSet.Store(true)
}

// IsSet tells whether Sursa has told its time.
func (c *ServerClock) IsSet() bool { return c.isSet.Load() }

// Now returns the time at Sursa.
func (c *ServerClock) Now() time.Time { return c.At(c.Local.Now()) }

// At returns what Sursa's clock showed at a local time.
func (c *ServerClock) At(local time.Time) time.Time {
	return local.Add(time.Duration(c.skew.Load())).UTC()
}

// Latest returns a time that Sursa's clock has certainly not passed.
func (c *ServerClock) Latest() time.Time {
	return c.Local.Now().Add(time.Duration(c.maxSkew.Load())).UTC().Truncate(time.Microsecond)
}

// Earliest returns a time that Sursa's clock has certainly reached.
func (c *ServerClock) Earliest() time.Time {
	return c.Local.Now().Add(time.Duration(c.minSkew.Load())).UTC()
}

// Sleep waits on the local clock.
func (c *ServerClock) Sleep(ctx context.Context, span time.Duration) error {
	return Sleep(ctx, c.Local, span)
}
