package sursa

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	firstBackoff = 500 * time.Millisecond
	maxBackoff   = 30 * time.Second
)

// checkRetry returns no error of its own, since the exchange has a better one.
func (c *Client) checkRetry(ctx context.Context, response *http.Response, transportErr error) (bool, error) {
	return c.judgeAttempt(ctx, response, transportErr), nil
}

// judgeAttempt records what became of an attempt, and tells whether another may help.
func (c *Client) judgeAttempt(ctx context.Context, response *http.Response, transportErr error) bool {
	ex := exchangeOf(ctx)
	if ctx.Err() != nil && transportErr != nil && ex.failure != nil {
		return false // the earlier failure says more than the interrupt
	}
	ex.attempts++
	ex.failure = c.explain(ctx, response, transportErr)
	if ctx.Err() != nil {
		return false
	}
	if errors.Is(transportErr, errWaitTooLong) {
		c.giveUp(ex)
		return false
	}
	if !ex.isWorthRetrying(transportErr) {
		c.outage.end()
		return false
	}
	isFutileRead := ex.call.isRead() && c.outage.isOn()
	if ex.attempts <= c.config.MaxRetries && !isFutileRead {
		tflog.Warn(ctx, fmt.Sprintf("%s; trying again", ex.failure))
		return true
	}
	ex.failure = fmt.Errorf("%w; gave up after attempt %d", ex.failure, ex.attempts)
	c.giveUp(ex)
	return false
}

func (c *Client) giveUp(ex *exchange) {
	if ex.call.isRead() {
		c.outage.note(ex.failure)
	}
}

func (ex *exchange) isWorthRetrying(transportErr error) bool {
	if transportErr != nil {
		return !isPermanent(transportErr)
	}
	reply, failed := errors.AsType[*APIError](ex.failure)
	if !failed {
		return false
	}
	if reply.Status == http.StatusConflict {
		return ex.call.method == http.MethodPost && ex.doubt.exists()
	}
	return reply.IsTransient()
}

func isPermanent(transportErr error) bool {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](transportErr)
	return badCertificate ||
		errors.Is(transportErr, http.ErrSchemeMismatch) ||
		errors.Is(transportErr, errReplyTooLarge)
}

// backoff leaves Retry-After to the gate, where it holds back every call.
func (c *Client) backoff(first, longest time.Duration, attempt int, _ *http.Response) time.Duration {
	return c.config.Clock.RealSpan(jittered(retryablehttp.DefaultBackoff(first, longest, attempt, nil)))
}

func jittered(wait time.Duration) time.Duration { return wait/2 + rand.N(wait/2) }
