package rotation

import (
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

func (a Attempt) mayHaveRotated() bool { return a.Key != "" && !a.Refused }

// mayRepeat tells whether the failed attempt's secret would do. After a new trigger it would not:
// this state may be a restored one, and that secret may have leaked since.
func (state State) mayRepeat(config Config) bool {
	failed := state.Failed
	if failed.Key == "" || config.isIntentUnknown() {
		return false
	}
	config.WebhookID.Value = state.WebhookID
	return failed.Intent == "" || failed.Intent == intent(config) || !state.inputChanged(config)
}

// isSupersededUnseen tells whether only the failed attempt says so, since Sursa reports no rotations.
func (state State) isSupersededUnseen() bool {
	return state.Status == Superseded && state.Notes.LastLater.IsZero()
}

// isMissingLostSecret tells whether the failed attempt explains why state lacks the current secret.
func (state State) isMissingLostSecret() bool {
	failed := state.Failed
	if !failed.mayHaveRotated() {
		return false
	}
	if state.isSupersededUnseen() {
		return true
	}
	latest := state.LatestKnown()
	cameDuringAttempt := isBetween(latest, failed.After, failed.GaveUpAt) || failed.covers(latest)
	return state.lacksCurrentSecret() && cameDuringAttempt
}

func (state State) lacksCurrentSecret() bool {
	return state.Status == Superseded || state.Status == Imported
}

func (state State) mayFetchLost(config Config) bool {
	return state.isMissingLostSecret() && state.mayRepeat(config)
}

// covers tells whether a rotation came while the attempt's first request that may have taken effect was under way.
func (a Attempt) covers(rotatedAt time.Time) bool { return isBetween(rotatedAt, a.After, a.EffectBy) }

func isBetween(at, after, until time.Time) bool {
	return duration.IsLater(at, after) && !duration.IsLater(at, until)
}

// firstKeyMaySaveOverlap tells whether the first key may fetch a lost secret, while any other would end the one that receivers hold.
func (state State) firstKeyMaySaveOverlap(config Config, report Report) bool {
	if !report.HasTimes {
		mayBeLost := state.Failed.mayHaveRotated() && state.mayRepeat(config)
		return mayBeLost && report.Now.Before(state.Failed.GaveUpAt.Add(hours(state.lostOverlapHours(report))))
	}
	mayHaveBeenKilled := state.Status == Superseded && state.hadReasonToRotate(config)
	return (state.mayFetchLost(config) || mayHaveBeenKilled) && !report.OverlapEnd.IsZero()
}

// lostOverlapHours returns the overlap that a lost rotation asked for, or zero if that no longer matters.
func (state State) lostOverlapHours(report Report) int64 {
	switch {
	case report.HasTimes && report.OverlapEnd.IsZero():
		return 0
	case report.HasTimes:
		return int64(report.OverlapEnd.Sub(report.SecretSince).Round(time.Hour).Hours())
	case state.Failed.SentAt.IsZero(): // version 0.2.0 recorded neither
		return state.OverlapHours
	}
	return state.Failed.OverlapHours
}

func hours(count int64) time.Duration { return time.Duration(count) * time.Hour }

// failed records a request that gave no secret.
func (state State) failed(config Config, request Request, result Result) State {
	if !state.Describes(config) {
		return state
	}
	// An attempt that may be the cause of a rotation stays on record until its secret is fetched.
	explainsRotation := state.mayFetchLost(config) || state.isSupersededUnseen()
	addsNothing := request.Key == state.Failed.Key || !result.mayHaveRotated()
	if explainsRotation && addsNothing {
		return state
	}
	state.Failed = Attempt{
		Key:          request.Key,
		OverlapHours: request.OverlapHours,
		Intent:       intent(config),
		Refused:      !result.mayHaveRotated(),
		After:        state.LatestKnown(),
		SentAt:       result.SentAt,
		EffectBy:     result.EffectBy,
		GaveUpAt:     result.EndedAt,
	}
	return state
}
