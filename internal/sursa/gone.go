package sursa

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
)

// confirmGone turns a 404 into [ErrGone] only if Sursa's documented calls agree. A 404 alone
// may come from a wrong base path or a wrong assumption, and forgetting a webhook loses its secret.
func (c *Client) confirmGone(ctx context.Context, id ID, err error) error {
	if !IsNotFound(err) {
		return err
	}
	switch logErr := c.probe(ctx, deliveriesPath(id)); {
	case logErr == nil:
		return fmt.Errorf("%w, but the webhook still has a delivery log, so it is not taken as deleted", err)
	case !IsNotFound(logErr):
		return fmt.Errorf("%w, and its deletion could not be confirmed: %w", err, logErr)
	}

	c.feedMu.Lock()
	defer c.feedMu.Unlock()
	if !c.feedAnswers {
		if feedErr := c.probe(ctx, eventsPath); feedErr != nil {
			return fmt.Errorf("%w, but the event feed fails too, so check the endpoint: %w", err, feedErr)
		}
		c.feedAnswers = true
	}
	return ErrGone
}

type anyObject struct{}

func (anyObject) check() error { return nil }

func (c *Client) probe(ctx context.Context, path string) error {
	_, err := fetch[anyObject](ctx, c, call{method: http.MethodGet, path: path, query: url.Values{"limit": {"1"}}, assumption: pagingAssumption})
	return err
}
