package sursa

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	maxReplyBytes = 2 << 20
	maxPageBytes  = 64 << 20

	// secretGrace is how long a call that returns a secret outlives an interrupt.
	secretGrace = 15 * time.Second
)

var errReplyTooLarge = errors.New("the reply is too large")

// exchange is one call with all its attempts. It is the transport and the retry policy of
// its own retryablehttp client, because both need to know the attempts so far.
type exchange struct {
	client *Client
	call   call
	caller context.Context // ends on an interrupt, which the request's context may outlive

	written  atomic.Int32 // requests that left this machine
	refused  int32        // those that Sursa certainly did not act on
	failures int
	waits    int
	waited   time.Duration // of the rate-limit budget

	// The latest attempt's result.
	body []byte
	err  error
}

// send makes a call and returns the body of its 2xx reply.
func (c *Client) send(ctx context.Context, call call) ([]byte, error) {
	ex := &exchange{client: c, call: call, caller: ctx}
	if call.showsSecret {
		var release context.CancelFunc
		ctx, release = c.withGrace(ctx)
		defer release()
	}
	request, err := ex.newRequest(ctx)
	if err != nil {
		return nil, err
	}
	retrying := &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     ex,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		// shouldRetry counts the attempts and does the waiting, on the injected clock.
		CheckRetry: func(ctx context.Context, response *http.Response, err error) (bool, error) {
			return ex.shouldRetry(ctx, response, err), nil
		},
		RetryMax: math.MaxInt,
		Backoff:  func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return 0 },
	}
	// The library's error would hold the URL and lack the last reply; ex.err is the better one.
	if response, _ := retrying.Do(request); response != nil {
		response.Body.Close()
	}
	if ex.err != nil && call.showsSecret && ex.inDoubt() {
		return nil, fmt.Errorf("%w; %w", ex.err, ErrInDoubt)
	}
	return ex.body, ex.err
}

func (ex *exchange) inDoubt() bool { return ex.written.Load() > ex.refused }

// withGrace returns a context that ends a while after its parent.
func (c *Client) withGrace(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(c.grace, cancel) })
	return ctx, func() { stop(); cancel() }
}

func (ex *exchange) newRequest(ctx context.Context) (*retryablehttp.Request, error) {
	config, call := ex.client.config, ex.call
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { ex.written.Add(1) }})
	request, err := retryablehttp.NewRequestWithContext(ctx, call.method, config.Endpoint+call.path, call.body)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = call.query.Encode()
	request.Header.Set("Authorization", "Bearer "+config.APIKey)
	request.Header.Set("User-Agent", config.UserAgent)
	request.Header.Set("Accept", "application/json")
	if call.body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if call.method == http.MethodPost {
		request.Header.Set("Idempotency-Key", cmp.Or(call.key, uuid.NewString()))
	}
	return request, nil
}

// RoundTrip makes one attempt. It reads the whole reply, so that a body cut short is retried too.
func (ex *exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, config := request.Context(), ex.client.config
	if err := ex.client.gate.pass(ex.waitContext(ctx), config.Clock); err != nil {
		ex.interrupted(err)
		return nil, err
	}
	attempt, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	response, err := ex.read(request.WithContext(attempt))
	switch {
	case err != nil && ctx.Err() != nil:
		ex.interrupted(ctx.Err())
	case err != nil && attempt.Err() != nil:
		ex.err = fmt.Errorf("%s got no complete answer within the request timeout of %s", ex.call, config.Timeout)
	case err != nil && ex.written.Load() == 0:
		ex.err = fmt.Errorf("%s could not reach %s, so check the endpoint and the network: %s", ex.call, config.Endpoint, ex.client.scrub(err.Error()))
	case err != nil:
		ex.err = fmt.Errorf("%s failed: %s", ex.call, ex.client.scrub(err.Error()))
	// A proxy's login page comes with a 200, and must not pass for a delete or a revocation.
	case response.StatusCode/100 != 2, len(bytes.TrimSpace(ex.body)) > 0 && !json.Valid(ex.body):
		ex.err = ex.client.apiError(ex.call, response, ex.body)
	default:
		ex.err = nil
		tflog.Debug(ctx, fmt.Sprintf("%s answered %d", ex.call, response.StatusCode))
	}
	return response, err
}

func (ex *exchange) read(request *http.Request) (*http.Response, error) {
	response, err := ex.client.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	ex.client.noteServerTime(response.Header)

	limit := maxReplyBytes
	if ex.call.query.Has("limit") {
		limit = maxPageBytes
	}
	if ex.body, err = io.ReadAll(io.LimitReader(response.Body, int64(limit)+1)); err != nil {
		return nil, fmt.Errorf("the reply was cut short: %w", err)
	}
	if len(ex.body) > limit {
		return nil, fmt.Errorf("%w (over %d MiB)", errReplyTooLarge, limit>>20)
	}
	return &http.Response{StatusCode: response.StatusCode, Header: response.Header, Body: http.NoBody}, nil
}

// waitContext lets an interrupt end a wait at once, unless a secret may be waiting to be collected.
func (ex *exchange) waitContext(request context.Context) context.Context {
	if ex.inDoubt() {
		return request
	}
	return ex.caller
}

func (ex *exchange) interrupted(cause error) {
	if ex.err == nil {
		ex.err = fmt.Errorf("%s was interrupted: %w", ex.call, cause)
	} else if !errors.Is(ex.err, cause) {
		ex.err = fmt.Errorf("%w; then it was interrupted: %w", ex.err, cause)
	}
}
