package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	firstBackoff = 500 * time.Millisecond
	maxBackoff   = 30 * time.Second
)

// checkRetry returns no error of its own, since the exchange has a better one.
func (t *Transport) checkRetry(ctx context.Context, _ *http.Response, transportErr error) (bool, error) {
	return t.judgeAttempt(ctx, transportErr), nil
}

// judgeAttempt records what became of an attempt, and tells whether another may help.
func (t *Transport) judgeAttempt(ctx context.Context, transportErr error) bool {
	ex := exchangeOf(ctx)
	if ctx.Err() != nil && transportErr != nil && ex.failure != nil {
		return false // the earlier failure says more than the interrupt
	}
	ex.attempts++
	ex.failure = t.explain(ctx, transportErr)
	if ctx.Err() != nil || errors.Is(transportErr, ErrTooLate) {
		return false
	}
	if isWaitError(transportErr) {
		t.giveUp(ex)
		return false
	}
	if !ex.isWorthRetrying(transportErr) {
		ex.group.outage.end(t.config.Clock.Now())
		return false
	}
	isFutile := ex.mayFailFast() && ex.group.outage.isOn()
	if ex.attempts <= t.config.MaxRetries && !isFutile {
		ex.logRetry(ctx)
		return true
	}
	ex.failure = fmt.Errorf("%w; gave up after attempt %d", ex.failure, ex.attempts)
	t.giveUp(ex)
	return false
}

func (t *Transport) giveUp(ex *exchange) {
	if ex.mayFailFast() {
		ex.group.outage.note(ex, t.config.Clock.Now())
	}
}

func (ex *exchange) isWorthRetrying(transportErr error) bool {
	if transportErr != nil {
		return !isPermanent(transportErr)
	}
	if ex.reply.Status == http.StatusConflict {
		return ex.Method == http.MethodPost && ex.doubt.exists()
	}
	return IsTransient(ex.reply.Status)
}

// IsTransient tells whether a call that got this status is worth repeating.
func IsTransient(status int) bool {
	isServerTrouble := status >= 500 && status != http.StatusNotImplemented
	return isServerTrouble || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
}

func isPermanent(transportErr error) bool {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](transportErr)
	return badCertificate ||
		errors.Is(transportErr, http.ErrSchemeMismatch) ||
		errors.Is(transportErr, ErrReplyTooLarge)
}

// backoff leaves Retry-After to the gate, where it holds back every call.
func (t *Transport) backoff(first, longest time.Duration, attempt int, _ *http.Response) time.Duration {
	return t.config.Clock.RealSpan(jittered(retryablehttp.DefaultBackoff(first, longest, attempt, nil)))
}

func jittered(wait time.Duration) time.Duration { return wait/2 + rand.N(wait/2) }
