package rotation

import (
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// Request asks Sursa for a secret.
type Request struct {
	Key          string // for idempotency; empty means any new one
	OverlapHours int64
}

// Failure is why a request gave no secret.
type Failure string

// The failures.
const (
	NoFailure   Failure = ""
	Rejected    Failure = "rejected"    // 400 or 422, as for a key that was used with another body
	Broken      Failure = "broken"      // Sursa ran it, and answered 500 or without a secret
	Unavailable Failure = "unavailable" // another 5xx or a 409 from Sursa: an outage, or an error stored under the key
	Unanswered  Failure = "unanswered"  // anything else: no reply, a proxy's page, a refused API key
)

// Result is what came of a request. Its times are on Sursa's clock.
type Result struct {
	Failure  Failure
	SentAt   time.Time // no later than it was sent
	EffectBy time.Time // if it took effect, then by this time; zero if it certainly did not
	EndedAt  time.Time // no earlier than its last retry ended

	// From the reply, which need not have them.
	RotatedAt    time.Time
	OverlapEnd   time.Time
	TellsOverlap bool // so that a zero OverlapEnd means none

	// What a read showed afterwards, once [Run.Next] has asked for one.
	WasRead bool
	Read    *Report // nil if the read failed
}

// Action is what to do after a request.
type Action string

// The actions.
const (
	Save     Action = "save"      // the reply's secret, with [Run.State]
	TryAgain Action = "try again" // with [Run.Request]
	Stop     Action = "stop"      // and keep the failed attempt in [Run.State]
	Read     Action = "read"      // the webhook until [Run.IsNewRotation], and call [Run.Next] again with that in the result
)

// Run is one apply's effort to get a secret that is known to be current.
type Run struct {
	Request Request // to send now
	State   State

	config    Config
	planned   State  // as the plan saw it
	before    Report // from before the first request
	laterKeys []string
	hasFailed bool
}

// Begin returns a run with its first request. The random key is used only if no earlier one gives the secret.
func Begin(config Config, state State, before Report, storedSecret, randomKey string) Run {
	readLags := before.HasTimes && duration.IsLater(state.LatestKnown(), before.SecretSince)
	if state.Describes(config) && readLags {
		before.SecretSince = state.LatestKnown()
		before.OverlapEnd = state.OverlapEnd
	}
	keys := state.keysToTry(config, before, storedSecret, randomKey)
	return Run{State: state, config: config, planned: state, before: before, laterKeys: keys}.withNextKey()
}

func (run Run) withNextKey() Run {
	run.Request = Request{Key: run.laterKeys[0], OverlapHours: run.config.OverlapHours.Value}
	run.laterKeys = run.laterKeys[1:]
	return run
}

// hasNewKey is true of the last key, which Sursa has never seen, and so cannot answer with a replay.
func (run Run) hasNewKey() bool { return len(run.laterKeys) == 0 }

// minGap keeps two rotations apart in whole seconds, whichever way those are rounded.
// So the later one has a higher version, and a replay of the earlier cannot pass for it.
const minGap = 2 * time.Second

// Pause returns how long to wait before the first request.
func (run Run) Pause(now time.Time) time.Duration {
	if run.before.IsNew && !duration.IsWholeSecond(run.before.SecretSince) {
		return 0 // there is no earlier rotation, and the fraction tells this one from the registration
	}
	left := run.before.SecretSince.Add(minGap).Sub(now)
	return min(max(0, left), minGap)
}

// IsNewRotation tells whether a read shows a rotation that came after the run began.
func (run Run) IsNewRotation(read *Report) bool {
	return read != nil && duration.IsLater(read.SecretSince, run.before.SecretSince)
}

// Next says what to do after a request, and returns the run as it then stands.
func (run Run) Next(result Result) (Action, Run) {
	if result.Failure != NoFailure {
		return run.afterFailure(result)
	}
	if run.needsReadToDate(result) && !result.WasRead {
		return Read, run
	}
	secret := run.date(result)
	switch secret.standing {
	case isStale:
		return TryAgain, run.withNextKey()
	case isUndecided: // it may be new, and another rotation would then end the secret before it
		run.State = run.planned.failed(run.config, run.Request, result)
		return Stop, run
	}
	run.State = run.stateWith(secret)
	return Save, run
}

func (run Run) afterFailure(result Result) (Action, Run) {
	if lostHours, differs := run.otherBodyToTry(result); differs {
		run.Request.OverlapHours = lostHours
		return TryAgain, run
	}

	mayTryNextKey := !run.hasNewKey() && run.keyOnlyReplaysError(result.Failure)
	// Whether the request rotated decides if another may follow, and which failure stays on record.
	effectMatters := mayTryNextKey || run.hasFailed
	readCanTell := run.before.HasTimes && !result.WasRead
	if effectMatters && result.mayHaveRotated() && readCanTell {
		return Read, run
	}
	if !run.keepsFirstFailure(result) {
		run.State = run.planned.failed(run.config, run.Request, result)
	}
	run.hasFailed = true
	if mayTryNextKey && run.wasHarmless(result) {
		return TryAgain, run.withNextKey()
	}
	return Stop, run
}

func (result Result) mayHaveRotated() bool { return !result.EffectBy.IsZero() }

// otherBodyToTry returns the overlap that the lost request had, since Sursa may replay only for that very body.
func (run Run) otherBodyToTry(result Result) (lostHours int64, differs bool) {
	if result.Failure != Rejected || run.hasNewKey() {
		return 0, false
	}
	repeatsImportsAttempt := run.planned.Status == Imported && run.Request.Key == run.planned.Failed.Key
	if run.planned.Status != Superseded && !repeatsImportsAttempt {
		return 0, false // no secret is being sought
	}
	lostHours = run.planned.lostOverlapHours(run.before)
	return lostHours, lostHours > 0 && lostHours != run.Request.OverlapHours
}

// keepsFirstFailure is for an outage, which fails every key. The first stays on record, since it may hold the secret.
func (run Run) keepsFirstFailure(result Result) bool {
	nothingRotated := run.before.HasTimes && !run.IsNewRotation(result.Read)
	return run.hasFailed && nothingRotated && run.planned.firstKeyMaySaveOverlap(run.config, run.before)
}

// keyOnlyReplaysError tells whether repeating the key is pointless. Sursa may store any error, but one that
// could be an outage counts only the second time, and not while another key would cut an overlap short.
func (run Run) keyOnlyReplaysError(failure Failure) bool {
	if failure == Unavailable {
		return run.Request.Key == run.planned.Failed.Key && !run.planned.firstKeyMaySaveOverlap(run.config, run.before)
	}
	return failure == Rejected || failure == Broken
}

// wasHarmless tells whether another key may follow a failed request without a rotation that the plan did not announce.
func (run Run) wasHarmless(result Result) bool {
	if !result.mayHaveRotated() {
		return true
	}
	if !run.before.HasTimes {
		return true // every plan then warns that it may cut an overlap short
	}
	return result.Read != nil && !run.IsNewRotation(result.Read)
}
