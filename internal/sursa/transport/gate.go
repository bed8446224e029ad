package transport

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// gate sends each request in its turn. It sends a rate-limited one again itself,
// and from the same place in the queue, so that waiting spends no retries.
type gate struct {
	next  http.RoundTripper
	clock *ServerClock
}

func (g gate) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	ex := exchangeOf(ctx)
	for {
		sent, err := ex.awaitTurn(ctx)
		if err != nil {
			return nil, err
		}
		response, err := g.next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		isLimited := response.StatusCode == http.StatusTooManyRequests
		ex.group.queue.note(sent, isLimited, RetryAfter(response, g.clock.Now()))
		if !isLimited {
			return response, nil
		}
		ex.failure = ex.Check(ex.reply)
		ex.logRetry(ctx)

		request = request.Clone(ctx)
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
}

func (ex *exchange) awaitTurn(ctx context.Context) (slot, error) {
	w := waiter{place: ex.place, since: ex.startedAt}
	if since, hasWaited := ctx.Value(waitingSinceKey{}).(time.Time); hasWaited {
		w.since = since
	}
	if !ex.doubt.exists() {
		w.sendBy, _ = ctx.Value(sendByKey{}).(time.Time)
	}
	return ex.group.queue.await(ctx, w, func(wait time.Duration) { logWait(ctx, ex.Name, "the rate limit", wait) })
}

// RetryAfter returns the pause that a 429 or 503 asks for, or zero. Some rate limiters answer 403 instead.
func RetryAfter(response *http.Response, now time.Time) time.Duration {
	if !slices.Contains([]int{http.StatusTooManyRequests, http.StatusServiceUnavailable, http.StatusForbidden}, response.StatusCode) {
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
