package rotation

import (
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// stateWith returns the state to save with a secret.
func (run Run) stateWith(secret datedSecret) State {
	hasOverlap := !secret.overlapEnd.IsZero()
	next := State{
		Status:      statusAt(secret.rotatedAt, run.config.Period.Value, run.before.Now),
		RotatedAt:   secret.rotatedAt,
		OverlapEnd:  secret.overlapEnd,
		HasPrevious: hasOverlap && run.followsStoredSecret(secret),
		Version:     nextVersion(run.planned.Version, secret.rotatedAt),
		Notes:       Notes{PreviousUnused: run.before.IsNew, OverlapUnknown: !run.before.HasTimes},
	}
	if secret.supersededAt.IsZero() {
		// A fetched secret has the overlap that its own apply asked for.
		next.Notes.RevocationPending = hasOverlap && run.config.OverlapHours.Value == 0
	} else {
		next.noteLaterRotation(secret.supersededAt)
		next.Status = Superseded
		next.HasPrevious = false
	}
	return next.configured(run.config)
}

// followsStoredSecret tells whether the secret in state is the one just before this, and so signs during the overlap.
func (run Run) followsStoredSecret(secret datedSecret) bool {
	planned := run.planned
	holdsNoSecret := !planned.Describes(run.config) || planned.Status == Imported
	mayHoldWrongSecret := planned.mayBeGivenAnother(run.config)
	switch {
	case holdsNoSecret || mayHoldWrongSecret:
		return false
	case secret.standing == isFetched:
		wasOurs := planned.mayFetchLost(run.config) || planned.hadReasonToRotate(run.config)
		cameNext := duration.IsSame(planned.Notes.FirstLater, secret.rotatedAt)
		return wasOurs && cameNext
	case planned.isSupersededUnseen():
		// The same key rotates once at most, whichever of its requests took effect.
		return run.Request.Key == planned.Failed.Key
	}
	return planned.Status != Superseded
}

// Kept returns the state after a step that leaves the secret alone.
func (state State) Kept(config Config) State {
	state.Status = Current
	state.Notes.RevocationPending = false
	return state.configured(config)
}

// Revoked returns the state without its overlap.
func (state State) Revoked() State {
	state.OverlapEnd = time.Time{}
	state.HasPrevious = false
	state.Notes.RevocationPending = false
	return state
}

// Adopted returns the state with the secret that the team holds, which is as old as Sursa's.
func (state State) Adopted(config Config, now time.Time) State {
	if state.Status == Superseded {
		state.Notes.AdoptedBefore = state.Notes.Adopted
	}
	state.RotatedAt = state.LatestKnown()
	state.Status = statusAt(state.RotatedAt, config.Period.Value, now)
	state.Version = nextVersion(state.Version, state.RotatedAt)
	state.Notes = Notes{
		Adopted:        config.ExistingSecret.Value,
		AdoptedBefore:  state.Notes.AdoptedBefore,
		OverlapUnknown: state.Notes.OverlapUnknown,
	}
	state.Failed = Attempt{}
	return state.configured(config)
}

func (state State) configured(config Config) State {
	state.WebhookID = config.WebhookID.Value
	state.Triggers = config.Triggers.Value
	state.Recipients = config.Recipients.Value
	state.Period = config.Period.Value
	state.OverlapHours = config.OverlapHours.Value
	return state
}
