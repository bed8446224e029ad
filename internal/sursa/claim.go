package sursa

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// SavedWebhook is what state knows about a webhook, and what a reply has to agree with.
type SavedWebhook struct {
	ID        ID        `json:"-"`
	CreatedAt time.Time `json:"created_at,omitzero"` // zero if unknown
	Owner     Owner     `json:"owner,omitzero"`
	WrittenAt time.Time `json:"written_at,omitzero"` // of the last write; for a while after it, a read proves nothing
}

// Reasons to forget a webhook, or not to touch it.
var (
	// ErrDeleted means that the webhook's own organisation says that it is deleted.
	ErrDeleted = errors.New("the webhook no longer exists")
	// ErrOtherOwner means that the webhook is missing for a key that never saw it.
	ErrOtherOwner = errors.New("this API key finds no such webhook, but it is not known to belong to the webhook's organisation")
	// ErrNoOwner means that the webhook is missing, and that nobody is on record as having seen it.
	ErrNoOwner = errors.New("this API key finds no such webhook, and state does not say yet which organisation it belongs to")
	// ErrOtherWebhook means that the id belongs to another webhook here.
	ErrOtherWebhook = errors.New("this endpoint has another webhook under that id")
)

// Refresh reads a claimed webhook, perhaps from the shared list, and returns its owner as state should
// record it. Shortly after a write, it reads again while hasCaughtUp says that the write is missing.
func (c *Client) Refresh(ctx context.Context, claim SavedWebhook, hasCaughtUp func(Webhook) bool) (Webhook, Owner, error) {
	isSameOwner := c.namesOrganisation(claim.Owner) && claim.Owner.Key == c.self.Key
	if !isSameOwner {
		c.StartIdentifying(ctx)
	}
	webhook, err := c.sharedClaimed(ctx, claim, hasCaughtUp)
	if err != nil || isSameOwner {
		return webhook, claim.Owner, err
	}
	return webhook, c.ownerToRecord(ctx, claim.Owner), nil
}

// sharedClaimed takes what is shared for as old as this client, since the list may have been read at its start.
func (c *Client) sharedClaimed(ctx context.Context, claim SavedWebhook, hasCaughtUp func(Webhook) bool) (Webhook, error) {
	webhook, err := c.SharedWebhook(ctx, claim.ID)
	mayPredateWrite := c.At(c.startedAt).Sub(claim.WrittenAt) <= ReadLag
	if mayPredateWrite && claim.mayBeStale(webhook, err, hasCaughtUp) {
		return c.readClaimed(ctx, claim, hasCaughtUp)
	}
	return c.judge(ctx, claim, webhook, err)
}

// ClaimedWebhook reads a claimed webhook afresh.
func (c *Client) ClaimedWebhook(ctx context.Context, claim SavedWebhook) (Webhook, error) {
	return c.readClaimed(ctx, claim, acceptAny)
}

func acceptAny(Webhook) bool { return true }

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
	return errors.Is(err, ErrNotFoundForKey) || errors.Is(err, errStillHasLog)
}

func (claim SavedWebhook) mayBeStale(read Webhook, err error, hasCaughtUp func(Webhook) bool) bool {
	if err != nil {
		return mayBeLag(err)
	}
	return claim.check(read) == nil && !hasCaughtUp(read)
}

func (c *Client) readClaimed(ctx context.Context, claim SavedWebhook, hasCaughtUp func(Webhook) bool) (Webhook, error) {
	var webhook Webhook
	var readErr error
	err := c.AwaitReads(ctx, claim.WrittenAt, func() bool {
		webhook, readErr = c.Webhook(ctx, claim.ID)
		return !claim.mayBeStale(webhook, readErr, hasCaughtUp)
	})
	return c.judge(ctx, claim, webhook, cmp.Or(err, readErr))
}

// judge says what the result of a read means for the claimed webhook.
func (c *Client) judge(ctx context.Context, claim SavedWebhook, read Webhook, err error) (Webhook, error) {
	if errors.Is(err, ErrNotFoundForKey) {
		return Webhook{}, c.judgeAbsence(ctx, claim)
	}
	if err != nil {
		return Webhook{}, err
	}
	return read, claim.check(read)
}

func (claim SavedWebhook) check(found Webhook) error {
	differs := !duration.IsSame(found.CreatedAt, claim.CreatedAt)
	if claim.CreatedAt.IsZero() {
		differs = !claim.WrittenAt.IsZero() && found.CreatedAt.Sub(claim.WrittenAt) > ReadLag
	}
	if differs {
		return fmt.Errorf("%w, registered at %s", ErrOtherWebhook, found.CreatedAt.UTC().Format(time.RFC3339))
	}
	return nil
}

func (c *Client) judgeAbsence(ctx context.Context, claim SavedWebhook) error {
	if claim.Owner == (Owner{}) {
		return ErrNoOwner
	}
	if !c.isOwner(ctx, claim.Owner) {
		return ErrOtherOwner
	}
	return ErrDeleted
}

// Confirm makes sure that a write to the claimed id reaches the claimed webhook.
func (c *Client) Confirm(ctx context.Context, claim SavedWebhook) error {
	_, err := c.sharedClaimed(ctx, claim, acceptAny)
	return err
}

// ConfirmOwner is [Client.Confirm] without the read, if the key is the owner's.
func (c *Client) ConfirmOwner(ctx context.Context, claim SavedWebhook) error {
	if c.isOwner(ctx, claim.Owner) {
		return nil
	}
	return c.Confirm(ctx, claim)
}
