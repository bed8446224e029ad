package sursa

import (
	"context"
	"time"
)

const (
	// ReadLag is how long after a write a read may still show what was there before.
	ReadLag = 6 * time.Second

	lagPollInterval = 500 * time.Millisecond
)

// AwaitReads repeats read until it reports that it has caught up, or until the lag
// after a write at the given time, on Sursa's clock, is over.
func (c *Client) AwaitReads(ctx context.Context, writtenAt time.Time, read func() (caughtUp bool)) error {
	for polls := ReadLag / lagPollInterval; ; polls-- {
		started := c.config.Clock.Now()
		if read() || polls == 0 {
			return nil
		}
		// Only now is Sursa's time known for sure. What counts is when the read began.
		if c.At(started).Sub(writtenAt) > ReadLag {
			return nil
		}
		if err := c.Sleep(ctx, lagPollInterval); err != nil {
			return err
		}
	}
}
