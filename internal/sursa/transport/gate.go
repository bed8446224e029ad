package transport

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// waitBudget is how long one call may spend at the gate.
const waitBudget = 5 * time.Minute

var errWaitTooLong = fmt.Errorf("would exceed the %s that one call may spend waiting", waitBudget)

// gate holds back all of a client's requests while Sursa asks for a pause. It sends a
// rate-limited request again itself, so that waiting spends the budget and not the retries.
type gate struct {
	next  http.RoundTripper
	clock *ServerClock

	mu      sync.Mutex
	opensAt time.Time
}

func (g *gate) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	ex := exchangeOf(ctx)
	for refusals := 0; ; refusals++ {
		if err := g.pass(ctx, ex); err != nil {
			return nil, err
		}
		response, err := g.next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		pause := RetryAfter(response, g.clock.Now())
		if response.StatusCode != http.StatusTooManyRequests {
			g.closeFor(pause)
			return response, nil
		}
		if pause == 0 {
			pause = jittered(retryablehttp.DefaultBackoff(firstBackoff, maxBackoff, refusals, nil))
		}
		g.closeFor(pause)
		ex.failure = ex.Check(ex.reply)
		tflog.Warn(ctx, fmt.Sprintf("%s; waiting %s to try again", ex.failure, pause.Round(time.Millisecond)))

		request = request.Clone(ctx)
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
}

func (g *gate) closeFor(pause time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	until := g.clock.Local.Now().Add(pause)
	if pause > 0 && until.After(g.opensAt) {
		g.opensAt = until
	}
}

func (g *gate) pass(ctx context.Context, ex *exchange) error {
	for {
		g.mu.Lock()
		wait := g.opensAt.Sub(g.clock.Local.Now())
		g.mu.Unlock()
		if wait <= 0 {
			return ctx.Err()
		}
		wait += rand.N(firstBackoff / 5) // so that the waiting calls do not all go at once
		ex.waited += wait
		if ex.waited > waitBudget {
			return fmt.Errorf("a wait of %s %w", wait.Round(time.Second), errWaitTooLong)
		}
		if err := Sleep(ctx, g.clock.Local, wait); err != nil {
			return err
		}
	}
}

// RetryAfter returns the pause that a 429 or 503 asks for, or zero.
func RetryAfter(response *http.Response, now time.Time) time.Duration {
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode != http.StatusServiceUnavailable {
		return 0
	}
	value := response.Header.Get("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return min(max(0, at.Sub(now)), 1000*time.Hour)
	}
	seconds, err := strconv.ParseUint(value, 10, 31)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0
	}
	return time.Duration(seconds) * time.Second
}
