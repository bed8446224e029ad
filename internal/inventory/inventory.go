// Package inventory is what one plan, apply or command knows of the account's webhooks.
//
// The client in package sursa remembers nothing. An [Inventory] adds what takes memory: the shared list,
// this run's own writes, patience with lagging reads, who owns a webhook, and the duplicate guard.
//
// There are three ways to get one webhook:
//
//   - [Inventory.Cached] for a refresh or a plan, where many reads share one list, however old it is by then.
//   - [Inventory.Find] for a look-up, which takes only a read of [MaxAge] at most.
//   - [Inventory.Fresh] for what the webhook is like right now.
//
// Every write to a webhook goes through the inventory, so that it never serves what was there before.
// One that depends on a read takes a [Precondition], and is sent only while that read is young.
package inventory

import (
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// MaxAge is how old a read may be for health, for a look-up, and for a write that depends on it.
const MaxAge = 10 * time.Second

// Inventory is safe for concurrent use. It should live no longer than one plan, apply or command.
type Inventory struct {
	// API is for reading what is not a webhook: deliveries, the feed and Sursa's clock.
	API *sursa.Client

	startedAt time.Time // on the local clock
	records   *records
	list      *sharedList
	self      Owner // without the organisation, which the feed tells
	feed      feedProbe
	creating  sync.Map // a *sync.Mutex per delivery key
}

// New returns an empty inventory. It sends nothing.
func New(config sursa.Config) *Inventory {
	api := sursa.New(config)
	known := &records{byID: map[sursa.ID]*record{}}
	return &Inventory{
		API:       api,
		startedAt: config.Clock.Now(),
		records:   known,
		list:      &sharedList{api: api, records: known},
		self:      Owner{Endpoint: fingerprint(config.Endpoint), Key: fingerprint(config.Endpoint + "\n" + config.APIKey)},
		feed:      feedProbe{patienceEnd: sync.OnceValue(func() time.Time { return time.Now().Add(ownerPatience) })},
	}
}

// oldestUsable returns the local time of the oldest read that is still within [MaxAge].
func (inv *Inventory) oldestUsable() time.Time { return inv.API.Local.Now().Add(-MaxAge) }
