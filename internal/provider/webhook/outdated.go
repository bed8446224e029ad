package webhook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/private"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	// secretIssuedAt is set when create got its secret with a rotation time, which then does not outdate it.
	secretIssuedAt   private.Key[time.Time] = "secret_rotated_at"
	isSecretOutdated private.Key[bool]      = "secret_outdated"

	// The writes of one apply follow each other at most this far apart, and for at most this long.
	maxPauseInApply = 5 * time.Second
	maxApplyLength  = time.Hour
)

func hasOutdatedSecret(ctx context.Context, state resourceModel, live sursa.Webhook, notes private.State, diags *diag.Diagnostics) bool {
	return !state.Secret.IsNull() && live.RotatedAfter(live.CreatedAt) && live.RotatedAfter(secretIssuedAt.Get(ctx, notes, diags))
}

// warnOnceOfOutdatedSecret leaves the secret in state: a null would be written to the receiver's store.
func warnOnceOfOutdatedSecret(ctx context.Context, inv *inventory.Inventory, state resourceModel, live sursa.Webhook, notes private.State, diags *diag.Diagnostics) {
	if isSecretOutdated.Get(ctx, notes, diags) {
		return
	}
	isSecretOutdated.Set(ctx, notes, true, diags)
	if wasRotatedByItsOwnApply(ctx, inv, live) {
		return
	}
	ends := "no longer signs"
	if live.PreviousExpiresAt.Set {
		ends = "signs until " + live.PreviousExpiresAt.Value.UTC().Format(time.RFC3339) + " at the latest"
	}
	diags.AddWarning("The secret attribute of a webhook is outdated", fmt.Sprintf(
		"Webhook %s was rotated at %s, so the secret of its sursa_webhook resource %s. It keeps its value.\n\n"+
			"Whatever uses it must switch to the secret of a sursa_webhook_secret_rotation. If the webhook has none, add one, "+
			"which rotates again, or import one with existing_secret_wo to keep the new secret.",
		state.name(), live.RotatedAt.Value.UTC().Format(time.RFC3339), ends))
}

// wasRotatedByItsOwnApply recognises a rotation resource that was created along with the webhook. Terraform
// refreshes that one later, so all that there is to go by is that the account was busy from the one write to the other.
func wasRotatedByItsOwnApply(ctx context.Context, inv *inventory.Inventory, live sursa.Webhook) bool {
	from, to := live.CreatedAt, live.RotatedAt.Value
	if to.Sub(from) <= maxPauseInApply {
		return true
	}
	if to.Sub(from) > maxApplyLength {
		return false
	}
	all, _ := inv.API.Webhooks(ctx) // without the list, the warning is given
	writes := []time.Time{from, to}
	for _, other := range all {
		for _, at := range []time.Time{other.CreatedAt, other.RotatedAt.Value} {
			if at.After(from) && at.Before(to) {
				writes = append(writes, at)
			}
		}
	}
	slices.SortFunc(writes, time.Time.Compare)
	for i, at := range writes[1:] {
		if at.Sub(writes[i]) > maxPauseInApply {
			return false
		}
	}
	return true
}
