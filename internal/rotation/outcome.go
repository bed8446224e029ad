package rotation

import (
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// Issued is what Sursa said about a secret that it gave out, which may be a replay.
type Issued struct {
	Key          string
	KeyIsNew     bool // so this is no replay
	RotatedAt    time.Time
	OverlapEnd   time.Time
	Undated      bool      // RotatedAt is only an estimate, as no new rotation showed
	SupersededAt time.Time // of a rotation that may have come after it
}

// Accept returns the state with an issued secret, given the report from before the request.
// It returns false for a replay that is outdated, or cannot be shown not to be.
func (state State) Accept(config Config, before Report, issued Issued) (State, bool) {
	isOwn := state.Describes(config)
	followsOurs := isOwn && state.Status != Imported

	if isOwn && before.HasTimes && !issued.KeyIsNew && state.isReplay(before, issued) {
		if !state.isLatest(before, issued) {
			return state, false
		}
		issued.RotatedAt, issued.OverlapEnd = before.SecretSince, before.OverlapEnd
		if issued.OverlapEnd.IsZero() && isDue(issued.RotatedAt, config.Period.Value, before.Now) {
			return state, false // rotating again costs no secret now, and settles the schedule
		}
		wasOurs := state.MayFetchLost(config) || state.hadReasonToRotate(config)
		followsOurs = followsOurs && wasOurs && duration.IsSame(state.Notes.FirstLater, issued.RotatedAt)
	} else if state.Status == Superseded {
		followsOurs = followsOurs && !before.HasTimes && issued.Key == state.Failed.Key
	}

	next := State{
		Status:      statusAt(issued.RotatedAt, config.Period.Value, before.Now),
		RotatedAt:   issued.RotatedAt,
		OverlapEnd:  issued.OverlapEnd,
		HasPrevious: followsOurs && !issued.OverlapEnd.IsZero(),
		Version:     nextVersion(state.Version, issued.RotatedAt),
		Notes:       Notes{PreviousUnused: before.IsNew},
	}
	if !issued.SupersededAt.IsZero() {
		next.noteLaterRotation(issued.SupersededAt)
		next.Status, next.HasPrevious = Superseded, false
	}
	return next.configured(config), true
}

// isReplay tells whether the secret comes from a rotation that had happened before the request.
func (state State) isReplay(before Report, issued Issued) bool {
	mayHaveRotated := state.Status == Superseded || state.Status == Imported && issued.Key == state.Failed.Key
	if issued.Undated {
		return mayHaveRotated
	}
	return mayHaveRotated && !duration.IsLater(issued.RotatedAt, before.SecretSince)
}

// isLatest tells whether a replay is of the rotation that Sursa reports.
func (state State) isLatest(before Report, issued Issued) bool {
	if !issued.Undated {
		return duration.IsSame(issued.RotatedAt, before.SecretSince)
	}
	failed := state.Failed
	cameDuringAttempt := duration.IsLater(before.SecretSince, failed.After) && !duration.IsLater(before.SecretSince, failed.EffectBy)
	return issued.Key == failed.Key && cameDuringAttempt
}

// Kept returns the state after a step that leaves the secret alone.
func (state State) Kept(config Config, step Step) State {
	state.Status = Current
	if step == Revoke {
		state.OverlapEnd, state.HasPrevious = time.Time{}, false
	}
	return state.configured(config)
}

// Adopted returns the state with the secret that the team holds, which is as old as Sursa's.
func (state State) Adopted(config Config, now time.Time) State {
	state.Status = statusAt(state.RotatedAt, config.Period.Value, now)
	state.Version = nextVersion(state.Version, state.RotatedAt)
	state.Notes, state.Failed = Notes{}, Attempt{}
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
