package inventory

import (
	"context"
	"errors"
	"fmt"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// ErrNotFoundForKey means that this API key has no such webhook. That is too little to forget one by: see [ErrDeleted].
var ErrNotFoundForKey = errors.New("there is no such webhook")

var errStillHasLog = errors.New("but the webhook still has a delivery log, so it is not taken as deleted")

// confirmNotFound turns a 404 into [ErrNotFoundForKey] only if Sursa's documented calls agree. A 404 alone
// may come from a wrong base path or a wrong assumption, and forgetting a webhook loses its secret.
func (inv *Inventory) confirmNotFound(ctx context.Context, id sursa.ID, err error) error {
	if !sursa.IsNotFound(err) {
		return err
	}
	logErr := inv.API.CheckLogExists(ctx, id)
	if logErr == nil {
		return fmt.Errorf("%w, %w", err, errStillHasLog)
	}
	if !sursa.IsNotFound(logErr) {
		return fmt.Errorf("%w, and its deletion could not be confirmed: %w", err, logErr)
	}
	if _, feedErr := inv.organisation(ctx); feedErr != nil {
		return fmt.Errorf("%w, but the event feed fails too, so check the endpoint: %w", err, feedErr)
	}
	return ErrNotFoundForKey
}
