package secret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// rotate carries out a [rotation.Run]: it sends each request, and does what the run says of the result.
func (a *rotationApply) rotate(ctx context.Context, seal sealer) {
	graceful, release := transport.WithGrace(ctx) // for the read that dates a secret which has arrived
	defer release()
	run := rotation.Begin(a.config, a.state, a.report, a.saved.storedSecret(), uuid.NewString())
	_ = a.inv.API.Wait(ctx, run.Pause(a.inv.API.Earliest()), "rotate", "two rotations must not share a second") // after an interrupt, the request fails unsent
	for {
		secret, result, err := a.send(ctx, run.Request)
		action, next := run.Next(result)
		if action == rotation.Read {
			read, readErr := a.readNewRotation(graceful, run)
			result.WasRead = true
			result.Read = read
			err = cmp.Or(err, readErr)
			action, next = run.Next(result)
		}
		run = next
		a.state = next.State
		tflog.Debug(ctx, "Asked for a secret", map[string]any{"step": string(action), "reason": cmp.Or(string(result.Failure), "Sursa gave one")})
		switch action {
		case rotation.Save:
			a.finishRotation(ctx, secret, seal)
			return
		case rotation.Stop:
			a.diags.Append(rotationFailure(a.plan.webhookID(), result, err))
			return
		}
	}
}

func (a *rotationApply) send(ctx context.Context, request rotation.Request) (string, rotation.Result, error) {
	sentAt := a.inv.API.Earliest()
	got, err := a.inv.Rotate(ctx, a.plan.webhookID(), request.OverlapHours, request.Key, a.unrotated)
	if unknown, mayHaveWorked := errors.AsType[*transport.OutcomeUnknownError](err); mayHaveWorked {
		got.EffectBy = unknown.EffectBy
	}
	return got.Secret, rotation.Result{
		Failure: failureOf(err), SentAt: sentAt, EffectBy: got.EffectBy, EndedAt: a.inv.API.Latest(),
		RotatedAt: got.RotatedAt.Value, OverlapEnd: got.PreviousExpiresAt.Value, TellsOverlap: got.PreviousExpiresAt.Present,
	}, err
}

func failureOf(err error) rotation.Failure {
	reply, _ := errors.AsType[*sursa.APIError](err)
	_, lacksSecret := errors.AsType[*sursa.ShapeError](err)
	_, wasNotSent := errors.AsType[*inventory.UnmetError](err)
	switch {
	case err == nil:
		return rotation.NoFailure
	case wasNotSent: // whatever status a read got
		return rotation.Unanswered
	case lacksSecret, sursa.IsFromAPI(err) && reply.Status == http.StatusInternalServerError:
		return rotation.Broken
	case !sursa.IsFromAPI(err):
		return rotation.Unanswered
	case reply.Status == http.StatusBadRequest || reply.Status == http.StatusUnprocessableEntity:
		return rotation.Rejected
	case reply.Status > http.StatusInternalServerError || reply.Status == http.StatusConflict:
		return rotation.Unavailable
	}
	return rotation.Unanswered
}

// readNewRotation gives up soon, since a secret may be waiting to be saved.
func (a *rotationApply) readNewRotation(ctx context.Context, run rotation.Run) (*rotation.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*sursa.ReadLag)
	defer cancel()
	report := func(live sursa.Webhook) *rotation.Report { return new(newReport(live, a.inv.API.Now())) }
	live, err := a.inv.Fresh(ctx, inventory.JustWritten(a.plan.webhookID()), func(live sursa.Webhook) bool { return run.IsNewRotation(report(live)) })
	if err != nil {
		return nil, err
	}
	return report(live), nil
}

// finishRotation adds only warnings. An error would keep the secret from its consumers, or taint the resource.
func (a *rotationApply) finishRotation(ctx context.Context, secret string, seal sealer) {
	id := a.plan.webhookID()
	if a.state.Notes.RevocationPending {
		if err := a.inv.Revoke(ctx, id, overlapOf(ctx, a.inv, id, a.state.RotatedAt)); err != nil {
			a.diags.AddWarning("The previous secret of webhook "+string(id)+" still signs",
				"The new secret is saved, but the previous one could not be revoked. Apply again to revoke it.\n\n"+diagnostic.Sentence(err.Error()))
		} else {
			a.state = a.state.Revoked()
		}
	}
	a.webhook.WrittenAt = a.inv.API.Latest()
	a.plan.outputs = a.saved.holding(secret, seal, a.state)
	if a.state.Status == rotation.Superseded {
		a.diags.AddWarning("A new secret may be superseded already", fmt.Sprintf(
			"Sursa reports a rotation of webhook %s just after this one. Plan and apply again before the overlap ends.", id))
	}
}

func rotationFailure(id sursa.ID, result rotation.Result, err error) diag.Diagnostic {
	failure := diagnostic.LookupFailure("Could not rotate the secret of webhook "+string(id), err, "webhook_id")
	if result.EffectBy.IsZero() {
		return failure
	}
	return diag.NewErrorDiagnostic(failure.Summary(), failure.Detail()+
		"\n\nApply again soon, with the same triggers. If the rotation did take effect, the receivers' secret lasts only until the overlap ends.")
}
