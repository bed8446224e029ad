package acctest

import (
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// SkippingClock lets the provider's waits pass at once, for Sursa too.
type SkippingClock struct {
	sursa   *sandbox.Server
	mu      sync.Mutex
	skipped time.Duration
}

// Now returns the real time plus all waits.
func (c *SkippingClock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Add(c.skipped)
}

// RealSpan jumps ahead.
func (c *SkippingClock) RealSpan(span time.Duration) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.skipped += span
	c.sursa.Advance(span)
	return 0
}
