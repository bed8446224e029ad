package rotation

import (
	"cmp"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// Import returns the state of a webhook whose secret is not known yet.
func Import(report Report) State {
	return Observe(State{Status: Imported}, report)
}

// Observe brings the status and the overlap up to date. It never drops the secret.
func Observe(state State, report Report) State {
	state.Notes.OverlapUnknown = !report.HasTimes
	if state.Status == Imported {
		if state.isSupersededBy(report) {
			state.RotatedAt = report.SecretSince
		}
		state.OverlapEnd = report.OverlapEnd
		return state
	}
	if state.isSupersededBy(report) {
		state.noteLaterRotation(report.SecretSince)
	}
	mayHaveRotatedUnseen := !report.HasTimes && state.Failed.mayHaveRotated()
	if !state.Notes.LastLater.IsZero() || mayHaveRotatedUnseen {
		state.Status = Superseded
	} else {
		state.Status = statusAt(state.RotatedAt, state.Period, report.Now)
	}
	state.OverlapEnd = state.overlapEndBy(report)
	state.HasPrevious = state.HasPrevious && state.Status != Superseded && !state.OverlapEnd.IsZero()
	return state
}

// Shows tells whether a report is at least as new as the state. A lagging read is not.
func (report Report) Shows(state State) bool {
	if !report.HasTimes || duration.IsLater(report.SecretSince, state.RotatedAt) {
		return true
	}
	missesRevocation := state.OverlapEnd.IsZero() && !report.OverlapEnd.IsZero()
	mayMissFailedAttempt := state.Failed.mayHaveRotated()
	return duration.IsSame(report.SecretSince, state.RotatedAt) && !missesRevocation && !mayMissFailedAttempt
}

// LatestKnown returns the time of the latest rotation that state knows of, its own or not.
func (state State) LatestKnown() time.Time { return cmp.Or(state.Notes.LastLater, state.RotatedAt) }

func (state State) isSupersededBy(report Report) bool {
	return duration.IsLater(report.SecretSince, state.LatestKnown())
}

func (state *State) noteLaterRotation(at time.Time) {
	state.Notes.FirstLater = cmp.Or(state.Notes.FirstLater, at)
	state.Notes.LastLater = at
	state.Notes.PreviousUnused = false
}

// overlapEndBy keeps the saved time if Sursa gives the same one with another precision, which would show as drift.
func (state State) overlapEndBy(report Report) time.Time {
	if report.HasTimes && !duration.IsSame(report.OverlapEnd, state.OverlapEnd) {
		return report.OverlapEnd
	}
	if !report.HasTimes && !report.Now.Before(state.OverlapEnd) {
		return time.Time{}
	}
	return state.OverlapEnd
}
