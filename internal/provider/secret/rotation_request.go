package secret

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// rotate tries each key in turn, until one gives the secret that signs.
func (a *rotationApply) rotate(ctx context.Context, seal sealer) {
	before := a.live
	if a.state.Describes(a.config) && !before.RotatedAfter(a.state.LatestKnown()) {
		before.RotatedAt.Value = a.state.LatestKnown() // the read may lag behind it
	}
	if !a.report.IsNew {
		if err := a.inv.API.Sleep(ctx, rotation.Pause(before.SecretSince(), a.inv.API.Earliest())); err != nil {
			a.diags.Append(rotationFailure(before.ID, err))
			return
		}
	}

	randomKey, planned := uuid.NewString(), a.state
	hasFailed := false
	for _, key := range rotation.Keys(a.config, planned, a.saved.storedSecret(), randomKey) {
		request := inventory.RotationRequest{Before: before, OverlapHours: a.config.OverlapHours.Value, Key: key}
		got, err := a.inv.RotateAndDate(ctx, request)
		if err == nil {
			next, isCurrent := planned.Accept(a.config, a.report, rotation.Issued{
				Key: key, KeyIsNew: key == randomKey,
				RotatedAt: got.RotatedAt, OverlapEnd: got.PreviousExpiresAt, Undated: got.Undated, SupersededAt: got.SupersededAt,
			})
			if isCurrent {
				a.finishRotation(ctx, got.Secret, seal, next)
				return
			}
			if got.ReadErr == nil {
				continue
			}
			// The secret may be new after all. Another rotation would end the one before it.
			err = &transport.OutcomeUnknownError{Cause: got.ReadErr, EffectBy: got.RotatedAt}
		}

		gaveUpAt, isLast := a.inv.API.Latest(), key == randomKey || !a.keyOnlyReplaysError(planned, key, err)
		effect := unknownEffect
		if hasFailed || !isLast {
			effect = a.effectOf(ctx, planned, before, err)
		}
		// An outage fails every key. The first stays on record then, since it may hold the secret,
		// unless nothing could tell later that its secret is outdated.
		keepsFirst := hasFailed && effect != rotated && a.report.HasTimes && planned.FirstKeyMaySaveOverlap(a.config, a.report)
		if !keepsFirst {
			a.state = planned.Fail(a.config, key, effectBy(err), gaveUpAt)
		}
		hasFailed = true
		if isLast || effect != harmless {
			a.diags.Append(rotationFailure(before.ID, err))
			return
		}
	}
}

func effectBy(err error) time.Time {
	if doubt, isInDoubt := errors.AsType[*transport.OutcomeUnknownError](err); isInDoubt {
		return doubt.EffectBy
	}
	return time.Time{}
}

// keyOnlyReplaysError tells whether a key will only ever replay its error. Sursa may store any error, but one that
// could be an outage counts only the second time, and not while another key would cut an overlap short.
func (a *rotationApply) keyOnlyReplaysError(planned rotation.State, key string, err error) bool {
	if sursa.IsFinalResponse(err) {
		return true
	}
	reply, _ := errors.AsType[*sursa.APIError](err)
	mayBeStored := sursa.IsFromAPI(err) && (reply.Status >= 500 || reply.Status == http.StatusConflict)
	return mayBeStored && key == planned.Failed.Key && !planned.FirstKeyMaySaveOverlap(a.config, a.report)
}

// effect is what a failed request did. Only after a harmless one may another key be tried.
type effect int

const (
	unknownEffect effect = iota
	harmless
	rotated
)

func (a *rotationApply) effectOf(ctx context.Context, planned rotation.State, before sursa.Webhook, err error) effect {
	if effectBy(err).IsZero() {
		return harmless
	}
	if !a.report.HasTimes {
		if planned.Status == rotation.Superseded {
			return harmless // the plan has said that it may rotate again
		}
		return unknownEffect
	}
	times, readErr := a.inv.ReadNewRotation(ctx, before)
	switch {
	case readErr != nil:
		return unknownEffect
	case times.RotatedAt.Set:
		return rotated
	}
	return harmless
}

func (a *rotationApply) finishRotation(ctx context.Context, secret string, seal sealer, next rotation.State) {
	// A collected secret has the overlap that its own apply asked for.
	if a.config.OverlapHours.Value == 0 && !next.OverlapEnd.IsZero() && next.Status != rotation.Superseded {
		if err := a.inv.Revoke(ctx, a.live.ID); err != nil {
			a.diags.Append(revocationFailure(a.live.ID, err)) // the next apply collects the secret again
			return
		}
		next.OverlapEnd, next.HasPrevious = time.Time{}, false
	}
	a.state = next
	a.claim.WrittenAt = a.inv.API.Latest()
	a.plan.outputs = a.saved.holding(secret, seal, next)
	if next.Status == rotation.Superseded {
		a.diags.AddWarning("A new secret may be superseded already", fmt.Sprintf(
			"Sursa reports a rotation of webhook %s just after this one. Plan and apply again before the overlap ends.", a.live.ID))
	}
}

func rotationFailure(id sursa.ID, err error) diag.Diagnostic {
	failure := diagnostic.LookupFailure("Could not rotate the secret of webhook "+string(id), err, "webhook_id")
	if effectBy(err).IsZero() {
		return failure
	}
	return diag.NewErrorDiagnostic(failure.Summary(), failure.Detail()+
		"\n\nApply again soon, with the same triggers. If the rotation did take effect, the receivers' secret lasts only until the overlap ends.")
}
