package inventory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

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

// ownerPatience is how long a run waits, in all, to learn its organisation just for the record.
const ownerPatience = 2 * time.Second

// feedProbe finds out whose key this is. It keeps an answer, but never a failure.
type feedProbe struct {
	asking      singleflight.Group
	orgID       atomic.Pointer[sursa.ID] // to "" if the feed is empty
	patienceEnd func() time.Time
}

// StartIdentifying asks in the background who the key belongs to, so that [Inventory.Owner] need not wait.
func (inv *Inventory) StartIdentifying(ctx context.Context) <-chan singleflight.Result {
	return inv.feed.asking.DoChan("", func() (_ any, err error) {
		if inv.feed.orgID.Load() != nil {
			return nil, nil
		}
		orgID, err := inv.API.Organisation(context.WithoutCancel(ctx)) // the answer is everyone's
		if err == nil {
			inv.feed.orgID.Store(&orgID)
		}
		return nil, err
	})
}

func (inv *Inventory) organisation(ctx context.Context) (sursa.ID, error) {
	var err error
	select {
	case asked := <-inv.StartIdentifying(ctx):
		err = asked.Err
	case <-ctx.Done():
		err = ctx.Err()
	}
	if orgID := inv.feed.orgID.Load(); orgID != nil {
		return *orgID, nil
	}
	return "", err
}

// Owner returns who this run is. If the feed is empty, slow or failing, the key alone says so.
func (inv *Inventory) Owner(ctx context.Context) Owner {
	ctx, cancel := context.WithDeadline(ctx, inv.feed.patienceEnd())
	defer cancel()
	owner := inv.self
	owner.OrgID, _ = inv.organisation(ctx)
	return owner
}

// OwnerAfterRead is for a refresh that has found its webhook. It changes the record only if this key
// could not show otherwise that it is the owner's, because Terraform reports every change as drift.
func (inv *Inventory) OwnerAfterRead(ctx context.Context, recorded Owner) Owner {
	if recorded.Key == inv.self.Key {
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

// OwnerForWrite completes a record that lacks the organisation, which costs no drift when state changes anyway.
func (inv *Inventory) OwnerForWrite(ctx context.Context, recorded Owner) Owner {
	if recorded.OrgID != "" {
		return recorded
	}
	return inv.Owner(ctx)
}

// isOwner is asked only once the feed has answered.
func (inv *Inventory) isOwner(ctx context.Context, recorded Owner) bool {
	if recorded.Key == inv.self.Key {
		return true
	}
	return inv.namesOrganisation(recorded) && inv.Owner(ctx).OrgID == recorded.OrgID
}

// namesOrganisation is false for a record from another endpoint, where the same number is another organisation.
func (inv *Inventory) namesOrganisation(recorded Owner) bool {
	return recorded.OrgID != "" && recorded.Endpoint == inv.self.Endpoint
}

// ConfirmOwner makes sure that a delete reaches the saved webhook. With the owner's key that takes no read.
func (inv *Inventory) ConfirmOwner(ctx context.Context, saved SavedWebhook) error {
	if saved.Owner.Key == inv.self.Key {
		return nil
	}
	_, err := inv.Cached(ctx, saved, AnyVersion)
	return err
}
