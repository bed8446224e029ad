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

// WaitError means that Sursa asks for a longer pause than a call may spend.
type WaitError struct{ Wait time.Duration }

func (e *WaitError) Error() string {
	return fmt.Sprintf("a wait of %s would exceed the %s that one call may spend waiting", e.Wait.Round(time.Second), waitBudget)
}

func isWaitError(err error) bool { return errors.As(err, new(*WaitError)) }

// gate holds back all of a group's requests while Sursa asks for a pause. It sends a
// rate-limited request again itself, so that waiting spends the budget and not the retries.
type gate struct {
	next  http.RoundTripper
	clock *ServerClock
}

// pause is until when Sursa has asked a group to wait.
type pause struct {
	mu    sync.Mutex
	until time.Time
}

// extend makes the pause last until the given time at least, and returns its end.
func (p *pause) extend(until time.Time) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until.After(p.until) {
		p.until = until
	}
	return p.until
}

func (g gate) RoundTrip(request *http.Request) (*http.Response, error) {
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
		wait, isLimited := RetryAfter(response, g.clock.Now()), response.StatusCode == http.StatusTooManyRequests
		if isLimited && wait == 0 {
			wait = jittered(retryablehttp.DefaultBackoff(firstBackoff, maxBackoff, refusals, nil))
		}
		ex.group.pause.extend(g.clock.Local.Now().Add(wait))
		if !isLimited {
			return response, nil
		}
		ex.failure = ex.Check(ex.reply)
		tflog.Warn(ctx, fmt.Sprintf("%s; waiting %s to try again", ex.failure, wait.Round(time.Millisecond)))

		request = request.Clone(ctx)
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
}

func (g gate) pass(ctx context.Context, ex *exchange) error {
	for {
		wait := ex.group.pause.extend(time.Time{}).Sub(g.clock.Local.Now())
		if wait <= 0 {
			return ctx.Err()
		}
		wait += rand.N(firstBackoff / 5) // so that the waiting calls do not all go at once
		ex.waited += wait
		if ex.waited > waitBudget {
			return &WaitError{wait}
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
