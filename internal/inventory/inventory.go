// Package inventory is what one plan, apply or command knows of the account's webhooks.
//
// The client in package sursa remembers nothing. An [Inventory] adds what takes memory: the shared list,
// this run's own writes, patience with lagging reads, who owns a webhook, and the duplicate guard.
//
// There are three ways to get one webhook:
//
//   - [Inventory.Cached] for a refresh or a plan, where many reads share one list.
//   - [Inventory.Fresh] before a write that depends on what the webhook is like right now.
//   - [Inventory.Find] for an id or a URL that a user typed.
//
// Every write to a webhook goes through the inventory, so that it never serves what was there before.
package inventory

import (
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Inventory is safe for concurrent use. It should live no longer than one plan, apply or command.
type Inventory struct {
	// API is for reading what is not a webhook: deliveries, the feed and Sursa's clock.
	API *sursa.Client

	startedAt time.Time // on the local clock
	list      *sharedList
	self      Owner // without the organisation, which the feed tells
	feed      feedProbe
	creating  sync.Map // a *sync.Mutex per delivery key
}

// New returns an empty inventory. It sends nothing.
func New(config sursa.Config) *Inventory {
	api := sursa.New(config)
	return &Inventory{
		API:       api,
		startedAt: config.Clock.Now(),
		list:      newSharedList(api),
		self:      Owner{Endpoint: fingerprint(config.Endpoint), Key: fingerprint(config.Endpoint + "\n" + config.APIKey)},
		feed:      feedProbe{patienceEnd: sync.OnceValue(func() time.Time { return time.Now().Add(ownerPatience) })},
	}
}
