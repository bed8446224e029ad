package sursa

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	firstBackoff    = 500 * time.Millisecond
	maxBackoff      = 30 * time.Second
	rateLimitBudget = 5 * time.Minute
)

// shouldRetry decides whether the latest attempt is repeated, and waits if so.
func (ex *exchange) shouldRetry(ctx context.Context, response *http.Response, transportErr error) bool {
	if ex.err == nil || errors.Is(ex.err, context.Canceled) || ctx.Err() != nil {
		return false
	}
	reply, answered := errors.AsType[*APIError](ex.err)
	if answered && reply.isRefusal() {
		ex.refused++
	}
	if answered && !reply.IsTransient() || isPermanent(transportErr) {
		return false
	}
	rateLimited := answered && reply.Status == http.StatusTooManyRequests
	if !rateLimited {
		if ex.failures++; ex.failures > ex.client.config.MaxRetries {
			ex.err = fmt.Errorf("%w; gave up after attempt %d", ex.err, ex.failures)
			return false
		}
	}

	wait, imposed := ex.nextWait(response)
	if rateLimited || imposed {
		if ex.waited += wait; ex.waited > rateLimitBudget {
			ex.err = fmt.Errorf("%w; a wait of %s would exceed the %s that one call may spend waiting", ex.err, wait.Truncate(time.Second), rateLimitBudget)
			return false
		}
	}
	tflog.Warn(ctx, fmt.Sprintf("%s; waiting %s to try again", ex.err, wait.Round(time.Millisecond)))
	clock := ex.client.config.Clock
	if rateLimited {
		ex.client.gate.closeUntil(clock.Now().Add(wait)) // the next attempt waits there, like every other
	} else if err := clock.Sleep(ex.waitContext(ctx), wait); err != nil {
		ex.interrupted(err)
		return false
	}
	return true
}

func (e *APIError) inProgress() bool { return e.Code == "idempotency_in_progress" }

// IsTransient tells whether the call is worth repeating.
func (e *APIError) IsTransient() bool {
	return e.Status == http.StatusRequestTimeout || e.Status == http.StatusTooManyRequests ||
		e.Status >= 500 && e.Status != http.StatusNotImplemented || e.inProgress()
}

func (e *APIError) isRefusal() bool { return e.Status >= 300 && e.Status < 500 && !e.inProgress() }

func isPermanent(transportErr error) bool {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](transportErr)
	_, notTLS := errors.AsType[tls.RecordHeaderError](transportErr)
	return badCertificate || notTLS || errors.Is(transportErr, errReplyTooLarge)
}

// nextWait follows Retry-After if the reply has one, and otherwise backs off. Both get jitter.
func (ex *exchange) nextWait(response *http.Response) (wait time.Duration, imposed bool) {
	backoff := min(firstBackoff<<min(ex.waits, 10), maxBackoff)
	ex.waits++
	if response != nil {
		value := response.Header.Get("Retry-After")
		if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
			wait = time.Duration(seconds) * time.Second
		} else if at, err := http.ParseTime(value); err == nil {
			wait = min(at.Sub(ex.client.Now()), 1000*time.Hour)
		}
	}
	if wait > 0 {
		return wait + rand.N(firstBackoff/5), true
	}
	return backoff/2 + rand.N(backoff/2), false
}

// gate holds back all of a client's requests after a 429.
type gate struct {
	mu    sync.Mutex
	until time.Time
}

func (g *gate) closeUntil(until time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until.After(g.until) {
		g.until = until
	}
}

func (g *gate) pass(ctx context.Context, clock Clock) error {
	for {
		g.mu.Lock()
		wait := g.until.Sub(clock.Now())
		g.mu.Unlock()
		if wait <= 0 {
			return ctx.Err()
		}
		if err := clock.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}
