package plugin

import "sync/atomic"

// The framework makes much garbage for each resource, and Go collects whenever a small heap has doubled.
// A ballast that is never touched takes no memory itself, and makes collections rare. Small plans do without it.
const (
	ballastAfter = 200 // resources
	ballastBytes = 24 << 20
)

var (
	resourcesRead atomic.Int64
	ballast       atomic.Pointer[[ballastBytes]byte]
)

func countResource() {
	if resourcesRead.Add(1) == ballastAfter {
		ballast.Store(new([ballastBytes]byte))
	}
}
