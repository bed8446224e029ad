package sursa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// Claim is what state knows about a webhook, and what a reply has to agree with.
type Claim struct {
	ID        ID        `json:"-"`
	CreatedAt time.Time `json:"created_at,omitzero"` // zero if unknown
	Owner     Owner     `json:"owner,omitzero"`
	WrittenAt time.Time `json:"written_at,omitzero"` // of the last write; for a while after it, a read proves nothing
}

// Reasons to forget a webhook, or not to touch it.
var (
	// ErrGone means that the webhook's own organisation says that it is deleted.
	ErrGone = errors.New("the webhook no longer exists")
	// ErrOtherOwner means that the webhook is missing for a key that never saw it.
	ErrOtherOwner = errors.New("this API key finds no such webhook, but it is not known to belong to the webhook's organisation")
	// ErrNoOwner means that the webhook is missing, and that nobody is on record as having seen it.
	ErrNoOwner = errors.New("this API key finds no such webhook, and state does not say yet which organisation it belongs to")
	// ErrOtherWebhook means that the id belongs to another webhook here.
	ErrOtherWebhook = errors.New("this endpoint has another webhook under that id")
)

// Refresh reads a claimed webhook, perhaps from the shared list, and returns its owner as state should
// record it. Shortly after a write, it reads again while hasCaughtUp says that the write is missing.
func (c *Client) Refresh(ctx context.Context, claim Claim, hasCaughtUp func(Webhook) bool) (Webhook, Owner, error) {
	// A recorded organisation stands, whatever the key: changing the record would look like drift.
	isRecorded := c.namesOrganisation(claim.Owner)
	if !isRecorded {
		c.StartIdentifying(ctx)
	}
	webhook, err := c.readClaimed(ctx, claim, c.SharedWebhook, hasCaughtUp)
	if err != nil || isRecorded {
		return webhook, claim.Owner, err
	}
	return webhook, c.Owner(ctx), nil
}

// ClaimedWebhook reads a claimed webhook afresh.
func (c *Client) ClaimedWebhook(ctx context.Context, claim Claim) (Webhook, error) {
	return c.readClaimed(ctx, claim, c.Webhook, func(Webhook) bool { return true })
}

// RecentWebhook reads afresh a webhook that may have been registered a moment ago.
func (c *Client) RecentWebhook(ctx context.Context, id ID) (Webhook, error) {
	webhook, err := c.Webhook(ctx, id)
	if !mayBeLag(err) {
		return webhook, err
	}
	waitErr := c.AwaitReads(ctx, c.Now(), func() bool {
		webhook, err = c.Webhook(ctx, id)
		return !mayBeLag(err)
	})
	return webhook, cmp.Or(waitErr, err)
}

// mayBeLag tells whether a read failed as it would for a webhook that has not reached the replica.
func mayBeLag(err error) bool {
	return errors.Is(err, ErrAbsent) || errors.Is(err, errStillHasLog)
}

type reader func(context.Context, ID) (Webhook, error)

func (c *Client) readClaimed(ctx context.Context, claim Claim, read reader, hasCaughtUp func(Webhook) bool) (Webhook, error) {
	var webhook Webhook
	var readErr error
	err := c.AwaitReads(ctx, claim.WrittenAt, func() bool {
		webhook, readErr = read(ctx, claim.ID)
		read = c.Webhook
		if readErr != nil {
			return !mayBeLag(readErr)
		}
		return claim.check(webhook) != nil || hasCaughtUp(webhook)
	})
	switch {
	case err != nil:
		return Webhook{}, err
	case errors.Is(readErr, ErrAbsent):
		return Webhook{}, c.judgeAbsence(ctx, claim)
	case readErr != nil:
		return Webhook{}, readErr
	}
	return webhook, claim.check(webhook)
}

func (claim Claim) check(found Webhook) error {
	differs := !duration.IsSame(found.CreatedAt, claim.CreatedAt)
	if claim.CreatedAt.IsZero() {
		differs = !claim.WrittenAt.IsZero() && found.CreatedAt.Sub(claim.WrittenAt) > ReadLag
	}
	if differs {
		return fmt.Errorf("%w, registered at %s", ErrOtherWebhook, found.CreatedAt.UTC().Format(time.RFC3339))
	}
	return nil
}

func (c *Client) judgeAbsence(ctx context.Context, claim Claim) error {
	if claim.Owner == (Owner{}) {
		return ErrNoOwner
	}
	if !c.isOwner(ctx, claim.Owner) {
		return ErrOtherOwner
	}
	return ErrGone
}

// Confirm makes sure that a write to the claimed id reaches the claimed webhook.
// For the webhook's owner that takes no read.
func (c *Client) Confirm(ctx context.Context, claim Claim) error {
	if c.isOwner(ctx, claim.Owner) {
		return nil
	}
	_, err := c.ClaimedWebhook(ctx, claim)
	return err
}

// confirmAbsent turns a 404 into [ErrAbsent] only if Sursa's documented calls agree. A 404 alone
// may come from a wrong base path or a wrong assumption, and forgetting a webhook loses its secret.
func (c *Client) confirmAbsent(ctx context.Context, id ID, err error) error {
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
	return ErrAbsent
}

var errStillHasLog = errors.New("but the webhook still has a delivery log, so it is not taken as deleted")
