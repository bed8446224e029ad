package sursa

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"sync"
)

// Owner says who has seen a webhook. Another organisation's key gets a 404 for it just as
// if it were deleted, so only its owner's 404 counts. The zero value is nobody.
type Owner struct {
	Endpoint string `json:"endpoint"` // a fingerprint; other servers use the same small numbers
	OrgID    ID     `json:"org_id,omitempty"`
	Key      string `json:"key"` // a fingerprint of endpoint and key, for when the feed is empty
}

func fingerprint(text string) string {
	sum := sha256.Sum256([]byte("terraform-provider-sursa owner\n" + text))
	return hex.EncodeToString(sum[:8])
}

// feedProbe is the one look at the feed that a client takes.
type feedProbe struct {
	start sync.Once
	done  chan struct{}
	orgID ID // empty if the feed is
	err   error
}

type eventOrigin struct {
	ID    ID `json:"id"`
	OrgID ID `json:"org_id"`
}

func (e eventOrigin) rowID() ID    { return e.ID }
func (e eventOrigin) check() error { return require("id", e.ID != "") }

// StartIdentifying asks in the background who the key belongs to, so that [Client.Owner] need not wait.
func (c *Client) StartIdentifying(ctx context.Context) {
	probe := &c.feedProbe
	probe.start.Do(func() {
		ctx := context.WithoutCancel(ctx) // the answer is everyone's
		go func() {
			defer close(probe.done)
			feed := newPager[eventOrigin](c, eventsPath, "", url.Values{})
			feed.size = 1
			var newest []eventOrigin
			newest, probe.err = feed.next(ctx)
			if len(newest) > 0 {
				probe.orgID = newest[0].OrgID
			}
		}()
	})
}

func (c *Client) organisation(ctx context.Context) (ID, error) {
	c.StartIdentifying(ctx)
	select {
	case <-c.feedProbe.done:
		return c.feedProbe.orgID, c.feedProbe.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// Owner returns who this client is. If the feed is empty or fails, the key alone says so.
func (c *Client) Owner(ctx context.Context) Owner {
	owner := c.self
	owner.OrgID, _ = c.organisation(ctx)
	return owner
}

// ownerToRecord changes a record only if this client could not show otherwise that it is
// the owner, because Terraform reports every change as drift.
func (c *Client) ownerToRecord(ctx context.Context, recorded Owner) Owner {
	owner := c.Owner(ctx)
	if !c.namesOrganisation(recorded) {
		return owner
	}
	if owner.OrgID == recorded.OrgID {
		return recorded
	}
	owner.OrgID = cmp.Or(owner.OrgID, recorded.OrgID) // the feed may be empty only for now
	return owner
}

// isOwner costs a request only when the key has changed.
func (c *Client) isOwner(ctx context.Context, recorded Owner) bool {
	if recorded.Key == c.self.Key {
		return true
	}
	return c.namesOrganisation(recorded) && c.Owner(ctx).OrgID == recorded.OrgID
}

func (c *Client) namesOrganisation(recorded Owner) bool {
	return recorded.OrgID != "" && recorded.Endpoint == c.self.Endpoint
}
