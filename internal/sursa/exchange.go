package sursa

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/go-retryablehttp"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// exchange is one call with all its attempts. It travels in the request's context,
// where the round trippers and the retry policy find it.
type exchange struct {
	call     call
	doubt    doubt
	attempts int
	waited   time.Duration // at the gate
	body     []byte        // of the latest reply
	failure  error         // of the latest attempt
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange { return ctx.Value(exchangeKey{}).(*exchange) }

// send makes a call and returns the body of its 2xx reply.
func (c *Client) send(ctx context.Context, call call) ([]byte, error) {
	ex := &exchange{call: call}
	err := c.perform(ctx, ex)
	return ex.body, err
}

func (c *Client) perform(ctx context.Context, ex *exchange) error {
	if ex.call.isRead() {
		if err := c.outage.check(); err != nil {
			return fmt.Errorf("%s was not sent, since other calls have just failed: %w", ex.call, err)
		}
	}
	request, err := c.newRequest(context.WithValue(ctx, exchangeKey{}, ex), ex.call)
	if err != nil {
		return err
	}
	// The library's error would hold the URL and lack the last reply, so the exchange's is used.
	if response, _ := c.http.Do(request); response != nil {
		response.Body.Close()
	}
	if ex.failure == nil {
		return nil
	}
	if ctx.Err() != nil && !errors.Is(ex.failure, ctx.Err()) {
		return fmt.Errorf("%w; then it was interrupted: %w", ex.failure, ctx.Err())
	}
	return ex.failure
}

func (c *Client) newRequest(ctx context.Context, call call) (*retryablehttp.Request, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, call.method, c.config.Endpoint+call.path, nil)
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = call.query.Encode()
	request.Header.Set("Authorization", "Bearer "+c.config.APIKey)
	request.Header.Set("User-Agent", c.config.UserAgent)
	request.Header.Set("Accept", "application/json")
	if call.method == http.MethodPost {
		request.Header.Set("Idempotency-Key", cmp.Or(call.key, uuid.NewString()))
	}
	if call.body == nil {
		return request, nil // even a nil slice would be announced as a body, which some CDNs refuse
	}
	request.Header.Set("Content-Type", "application/json")
	return request, request.SetBody(call.body)
}

// explain turns an attempt's result into an error that is fit to show, or nil.
func (c *Client) explain(ctx context.Context, response *http.Response, err error) error {
	ex := exchangeOf(ctx)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	switch {
	case err == nil:
		return c.explainReply(ctx, response)
	case ctx.Err() != nil:
		return fmt.Errorf("%s was interrupted: %w", ex.call, ctx.Err())
	case errors.Is(err, errAttemptTimeout):
		return fmt.Errorf("%s got no complete answer within the request timeout of %s", ex.call, c.config.Timeout)
	case errors.Is(err, errWaitTooLong):
		return fmt.Errorf("%w; %w", cmp.Or(ex.failure, fmt.Errorf("%s was not sent", ex.call)), err)
	case errors.Is(err, errReplyTooLarge):
		return fmt.Errorf("%s failed: %w", ex.call, err)
	case !ex.doubt.wasSent():
		return fmt.Errorf("%s could not reach %s, so check the endpoint and the network: %s", ex.call, c.config.Endpoint, c.Scrub(err.Error()))
	}
	return fmt.Errorf("%s failed: %s", ex.call, c.Scrub(err.Error()))
}

func (c *Client) explainReply(ctx context.Context, response *http.Response) error {
	ex := exchangeOf(ctx)
	// A proxy's login page comes with a 200, and must not pass for a delete or a revocation.
	isFromAPI := len(bytes.TrimSpace(ex.body)) == 0 || json.Valid(ex.body)
	if response.StatusCode/100 != 2 || !isFromAPI {
		return c.apiError(ex.call, response, ex.body)
	}
	tflog.Debug(ctx, fmt.Sprintf("%s answered %d", ex.call, response.StatusCode))
	return nil
}
