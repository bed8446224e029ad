package sursa

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// ErrNotFoundForKey means that this key has no such webhook. That is too little to forget one by: see [ErrDeleted].
var ErrNotFoundForKey = errors.New("there is no such webhook")

// confirmNotFound turns a 404 into [ErrNotFoundForKey] only if Sursa's documented calls agree. A 404 alone
// may come from a wrong base path or a wrong assumption, and forgetting a webhook loses its secret.
func (c *Client) confirmNotFound(ctx context.Context, id ID, err error) error {
	if !IsNotFound(err) {
		return err
	}
	_, logErr := c.send(ctx, call{method: http.MethodGet, path: deliveriesPath(id), query: pageQuery(1)})
	if logErr == nil {
		return fmt.Errorf("%w, %w", err, errStillHasLog)
	}
	if !IsNotFound(logErr) {
		return fmt.Errorf("%w, and its deletion could not be confirmed: %w", err, logErr)
	}
	if _, feedErr := c.organisation(ctx); feedErr != nil {
		return fmt.Errorf("%w, but the event feed fails too, so check the endpoint: %w", err, feedErr)
	}
	return ErrNotFoundForKey
}

var errStillHasLog = errors.New("but the webhook still has a delivery log, so it is not taken as deleted")
