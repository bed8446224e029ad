package inventory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Owner says who has seen a webhook. Another organisation's key gets a 404 for it just as
// if it were deleted, so only its owner's 404 counts. The zero value is nobody.
type Owner struct {
	Endpoint string   `json:"endpoint"` // a fingerprint; other servers use the same small numbers
	OrgID    sursa.ID `json:"org_id,omitempty"`
	Key      string   `json:"key"` // a fingerprint of endpoint and key, for when the feed is empty
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte("terraform-provider-sursa owner\n" + text))
	return hex.EncodeToString(sum[:8])
}

// feedProbe is the one look at the feed that a run takes.
type feedProbe struct {
	start sync.Once
	done  chan struct{}
	orgID sursa.ID // empty if the feed is
	err   error
}

// StartIdentifying asks in the background who the key belongs to, so that [Inventory.Owner] need not wait.
func (inv *Inventory) StartIdentifying(ctx context.Context) {
	probe := &inv.feedProbe
	probe.start.Do(func() {
		ctx := context.WithoutCancel(ctx) // the answer is everyone's
		go func() {
			defer close(probe.done)
			probe.orgID, probe.err = inv.API.Organisation(ctx)
		}()
	})
}

func (inv *Inventory) organisation(ctx context.Context) (sursa.ID, error) {
	inv.StartIdentifying(ctx)
	select {
	case <-inv.feedProbe.done:
		return inv.feedProbe.orgID, inv.feedProbe.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// Owner returns who this run is. If the feed is empty or fails, the key alone says so.
func (inv *Inventory) Owner(ctx context.Context) Owner {
	owner := inv.self
	owner.OrgID, _ = inv.organisation(ctx)
	return owner
}

// OwnerToRecord is for a refresh that has found its webhook. It changes a record only if this run could not show otherwise that it is
// the owner, because Terraform reports every change as drift.
func (inv *Inventory) OwnerToRecord(ctx context.Context, recorded Owner) Owner {
	if inv.namesOrganisation(recorded) && recorded.Key == inv.self.Key {
		return recorded
	}
	owner := inv.Owner(ctx)
	if !inv.namesOrganisation(recorded) {
		return owner
	}
	if owner.OrgID == recorded.OrgID {
		return recorded
	}
	owner.OrgID = cmp.Or(owner.OrgID, recorded.OrgID) // the feed may be empty only for now
	return owner
}

// isOwner costs a request only when the key has changed.
func (inv *Inventory) isOwner(ctx context.Context, recorded Owner) bool {
	if recorded.Key == inv.self.Key {
		return true
	}
	return inv.namesOrganisation(recorded) && inv.Owner(ctx).OrgID == recorded.OrgID
}

func (inv *Inventory) namesOrganisation(recorded Owner) bool {
	return recorded.OrgID != "" && recorded.Endpoint == inv.self.Endpoint
}

// ConfirmOwner makes sure that a delete reaches the saved webhook. With the owner's key that takes no read.
func (inv *Inventory) ConfirmOwner(ctx context.Context, saved SavedWebhook) error {
	if inv.isOwner(ctx, saved.Owner) {
		return nil
	}
	_, err := inv.Cached(ctx, saved, AnyVersion)
	return err
}
