package sursa

import (
	"context"
	"net/http"
	"time"
)

// Clock is the local time, and the way to wait.
type Clock interface {
	Now() time.Time
	// Sleep returns early, with the context's error, if the context ends.
	Sleep(ctx context.Context, span time.Duration) error
}

// SystemClock is the real [Clock].
type SystemClock struct{}

// Now returns the current time.
func (SystemClock) Now() time.Time { return time.Now() }

// Sleep waits in real time.
func (SystemClock) Sleep(ctx context.Context, span time.Duration) error {
	select {
	case <-time.After(span):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Now returns the time at Sursa, whose timestamps deadlines are measured from. So a
// machine with a wrong clock rotates on time, and a sandbox's clock moves schedules too.
func (c *Client) Now() time.Time {
	return c.config.Clock.Now().Add(time.Duration(c.skew.Load())).UTC()
}

// Sleep waits on the client's clock.
func (c *Client) Sleep(ctx context.Context, span time.Duration) error {
	return c.config.Clock.Sleep(ctx, span)
}

func (c *Client) noteServerTime(header http.Header) {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return
	}
	// Date is rounded down to a second, so a small difference says nothing.
	skew := date.Add(time.Second).Sub(c.config.Clock.Now())
	if skew.Abs() < 3*time.Second {
		skew = 0
	}
	c.skew.Store(int64(skew))
}
