package inventory

import (
	"context"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const (
	// idleWait is far longer than Terraform takes to get to a few webhooks, so a small plan sends nothing extra.
	idleWait = 200 * time.Millisecond
	// maxHeadStartRows bounds what is read for nothing when Terraform is busy with other providers.
	maxHeadStartRows = 2000
)

// headStart is the part of the list that was read before anyone asked. Only reads by id use it:
// a look-up or the duplicate guard may come much later, and has to see what has happened since.
type headStart struct {
	pager *sursa.Pager[sursa.Webhook]
	rows  map[sursa.ID]sursa.Webhook // under the list's lock
	done  chan struct{}
}

// ListWhileIdle reads the list until stop is called. Before the first refresh of a large plan,
// Terraform works for longer than the list takes. Call it before anything else.
func (inv *Inventory) ListWhileIdle(ctx context.Context) (stop func()) {
	idle, stop := context.WithCancel(context.WithoutCancel(ctx))
	early := &headStart{pager: inv.API.WebhookPager(), rows: map[sursa.ID]sursa.Webhook{}, done: make(chan struct{})}
	inv.list.early.Store(early)
	go func() {
		defer close(early.done)
		_ = transport.Sleep(idle, transport.SystemClock{}, idleWait)
		for idle.Err() == nil && !early.pager.IsDone() && early.pager.RowsRead() < maxHeadStartRows {
			rows, err := early.pager.Next(context.WithoutCancel(idle)) // a page in flight is worth finishing
			if err != nil {
				return // whoever needs that page asks again
			}
			inv.list.mu.Lock()
			for _, webhook := range rows {
				early.rows[webhook.ID] = webhook
			}
			inv.list.mu.Unlock()
		}
	}()
	return stop
}
