package transport

import (
	"cmp"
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
//
// Date has whole seconds, and a reply takes time, so all that is known is a range. Whatever must not be
// wrong in one direction uses [ServerClock.Earliest] or [ServerClock.Latest].
type ServerClock struct {
	Local Clock
	skew  atomic.Pointer[skewRange]
}

// skewRange bounds Sursa's clock minus ours.
type skewRange struct{ least, most time.Duration }

func (c *ServerClock) set(header http.Header, sentAt time.Time) {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return
	}
	// Sursa read its clock at some time between the request and the reply, and dropped up to a second.
	c.skew.Store(&skewRange{
		least: date.Sub(c.Local.Now()),
		most:  date.Add(time.Second).Sub(sentAt),
	})
}

func (c *ServerClock) bounds() *skewRange { return cmp.Or(c.skew.Load(), &skewRange{}) }

// IsSet tells whether Sursa has told its time.
func (c *ServerClock) IsSet() bool { return c.skew.Load() != nil }

// Now returns the local time, moved no further than it must be to agree with Sursa's.
func (c *ServerClock) Now() time.Time {
	skew := c.bounds()
	return c.Local.Now().Add(min(max(0, skew.least), skew.most)).UTC()
}

// Latest returns a time that Sursa's clock has certainly not passed.
func (c *ServerClock) Latest() time.Time {
	return c.Local.Now().Add(c.bounds().most).UTC().Truncate(time.Microsecond)
}

// Earliest returns a time that Sursa's clock has certainly reached.
func (c *ServerClock) Earliest() time.Time { return c.EarliestAt(c.Local.Now()) }

// EarliestAt returns a time that Sursa's clock had certainly reached at a local time.
func (c *ServerClock) EarliestAt(local time.Time) time.Time { return local.Add(c.bounds().least).UTC() }

// Sleep waits on the local clock.
func (c *ServerClock) Sleep(ctx context.Context, span time.Duration) error {
	return Sleep(ctx, c.Local, span)
}
