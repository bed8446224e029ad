package inventory

import (
	"context"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const lagPollInterval = 500 * time.Millisecond

// justNow stands for the time of a write that may have been a moment ago, whatever Sursa's clock shows.
var justNow = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// untilCaughtUp repeats try until it reports that Sursa shows a write, or until [sursa.ReadLag] has passed since that write.
func (inv *Inventory) untilCaughtUp(ctx context.Context, writtenAt time.Time, try func() (caughtUp bool)) error {
	for polls := sursa.ReadLag / lagPollInterval; ; polls-- {
		started := inv.API.Local.Now()
		if try() || polls == 0 || !inv.mayLag(started, writtenAt) {
			return nil
		}
		if err := inv.API.Sleep(ctx, lagPollInterval); err != nil {
			return err
		}
	}
}

// mayLag tells whether a read that began at a local time may lack a write. Call it after a reply, which tells Sursa's time.
func (inv *Inventory) mayLag(readAt, writtenAt time.Time) bool {
	return inv.API.EarliestAt(readAt).Sub(writtenAt) <= sursa.ReadLag
}
