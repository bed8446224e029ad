package inventory

import (
	"context"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const lagPollInterval = 500 * time.Millisecond

// lastWrite is when a webhook was last written.
type lastWrite struct {
	at       time.Time // on Sursa's clock
	mayBeNow bool      // it may have been a moment ago, whatever that clock shows
}

// untilCaughtUp repeats try until it reports that Sursa shows a write, or until [sursa.ReadLag] has passed since that write.
func (inv *Inventory) untilCaughtUp(ctx context.Context, write lastWrite, try func() (caughtUp bool)) error {
	caughtUpBy := inv.API.Local.Now().Add(sursa.ReadLag)
	for {
		started := inv.API.Local.Now()
		if try() || !started.Before(caughtUpBy) || !inv.mayLag(started, write) {
			return nil
		}
		if err := inv.API.Wait(ctx, lagPollInterval, "read", "Sursa may not show the last write yet"); err != nil {
			return err
		}
	}
}

// mayLag tells whether a read that began at a local time may lack a write. Call it after a reply, which tells Sursa's time.
func (inv *Inventory) mayLag(readAt time.Time, write lastWrite) bool {
	return write.mayBeNow || inv.API.EarliestAt(readAt).Sub(write.at) <= sursa.ReadLag
}
