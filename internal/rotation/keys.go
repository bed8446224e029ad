package rotation

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// lateEffect is how long after we gave up on a request Sursa may still have acted on it.
const lateEffect = time.Minute

// Keys returns the idempotency keys to try in turn, until one gives the secret that signs.
//
// Nothing that an apply writes survives a kill, so the first keys follow from what is saved
// already: the stored secret, plain or encrypted. The next apply then repeats the key, and collects
// the secret instead of rotating again. Other triggers give other keys, and so a new secret.
//
// Without a stored secret of this webhook there is only the random key, because a replacement
// must never replay the secret that it is meant to get rid of.
func Keys(config Config, state State, storedSecret, random string) []string {
	if !state.Describes(config) {
		return []string{random}
	}
	if state.mayRepeat(config) {
		return []string{state.Failed.Key, deriveKey(state.Failed.Key, "next"), random}
	}
	if storedSecret == "" {
		return []string{random}
	}
	first := deriveKey(storedSecret, intent(config))
	return []string{first, deriveKey(first, "next"), random}
}

// deriveKey returns a UUID that tells nothing about the seed.
func deriveKey(seed, purpose string) string {
	return uuid.NewHash(hmac.New(sha256.New, []byte(seed)), uuid.Nil, []byte(purpose), 4).String()
}

func intent(config Config) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", config.WebhookID.Value, config.Triggers.Value, config.Recipients.Value))
	return hex.EncodeToString(sum[:16])
}

func (a Attempt) isInDoubt() bool { return a.Key != "" && !a.Refused }

// mayRepeat tells whether the failed attempt's secret would do. After a new trigger it would not:
// this state may be a restored one, and that secret may have leaked since.
func (state State) mayRepeat(config Config) bool {
	failed := state.Failed
	isUnknown := config.Triggers.Unknown || config.Recipients.Unknown
	if failed.Key == "" || isUnknown {
		return false
	}
	config.WebhookID.Value = state.WebhookID
	return failed.Intent == "" || failed.Intent == intent(config) || !state.inputChanged(config)
}

// isSupersededUnseen tells whether only the failed attempt says so, since Sursa reports no rotations.
func (state State) isSupersededUnseen() bool {
	return state.Status == Superseded && state.Notes.LastLater.IsZero()
}

// MayFetchLost tells whether the failed attempt explains why the secret is superseded.
func (state State) MayFetchLost(config Config) bool {
	failed := state.Failed
	if !failed.isInDoubt() || !state.mayRepeat(config) {
		return false
	}
	if state.isSupersededUnseen() {
		return true
	}
	latest := state.LatestKnown()
	isUnaccounted := state.Status == Superseded || state.Status == Imported
	return isUnaccounted && duration.IsLater(latest, failed.After) && !latest.After(failed.GaveUpAt.Add(lateEffect))
}

// FirstKeyMaySaveOverlap tells whether the first of the [Keys] may collect a secret, while any other would end the receivers'.
func (state State) FirstKeyMaySaveOverlap(config Config, report Report) bool {
	if !report.HasTimes {
		overlap := time.Duration(config.OverlapHours.Value) * time.Hour
		return state.MayFetchLost(config) && report.Now.Before(state.Failed.GaveUpAt.Add(overlap))
	}
	mayHaveBeenKilled := state.Status == Superseded && state.hadReasonToRotate(config)
	return (state.MayFetchLost(config) || mayHaveBeenKilled) && !report.OverlapEnd.IsZero()
}

// Fail records a request that gave no secret. effectBy is zero if it certainly had no effect.
func (state State) Fail(config Config, key string, effectBy, now time.Time) State {
	if !state.Describes(config) {
		return state
	}
	// An attempt that may be the cause of a rotation stays on record until its secret is collected.
	if state.MayFetchLost(config) && (key == state.Failed.Key || effectBy.IsZero()) {
		return state
	}
	if state.isSupersededUnseen() && effectBy.IsZero() {
		return state
	}
	state.Failed = Attempt{
		Key: key, Intent: intent(config), Refused: effectBy.IsZero(),
		After: state.LatestKnown(), EffectBy: effectBy, GaveUpAt: now,
	}
	return state
}
