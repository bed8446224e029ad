package rotation

import (
	"cmp"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// standing is how a secret from a reply relates to the one that signs.
type standing int

const (
	isNew       standing = iota // this request made it
	isFetched                   // it is a replay of the latest rotation
	isStale                     // it is a replay that is not shown to be current
	isUndecided                 // only a read could tell, and that failed
)

// datedSecret is what is known of a secret from a reply.
type datedSecret struct {
	standing     standing
	rotatedAt    time.Time
	overlapEnd   time.Time // zero if none is open
	supersededAt time.Time // of a rotation that may have come after it
}

// needsReadToDate tells whether the reply alone leaves the time of the rotation in doubt.
func (run Run) needsReadToDate(result Result) bool {
	if !run.before.HasTimes {
		return false // a read would tell nothing
	}
	if result.RotatedAt.IsZero() {
		return true
	}
	// Later refreshes compare with reads. With whole seconds, they could not tell
	// this rotation, rounded another way, from someone else's a second later.
	mayBeRounded := duration.IsWholeSecond(result.RotatedAt) || duration.IsWholeSecond(run.before.SecretSince)
	return run.isNewByReply(result) && mayBeRounded
}

// isNewByReply tells whether the request made the secret, as opposed to getting a replay.
func (run Run) isNewByReply(result Result) bool {
	return run.hasNewKey() || duration.IsLater(result.RotatedAt, run.before.SecretSince)
}

// date judges a secret by the times in its reply, or else by a read.
func (run Run) date(result Result) datedSecret {
	secret := run.byReply(result)
	if !run.before.HasTimes {
		return secret
	}
	hasTime := !result.RotatedAt.IsZero()
	if hasTime && !run.isNewByReply(result) {
		isLatest := duration.IsStoredAs(result.RotatedAt, run.before.SecretSince)
		return run.replay(isLatest)
	}
	if run.IsNewRotation(result.Read) {
		return secret.correctedBy(*result.Read)
	}
	if hasTime || run.hasNewKey() {
		return secret
	}

	// The key was used before, and the reply has no time.
	if result.Read == nil {
		return datedSecret{standing: isUndecided}
	}
	// A read shows nothing new, so this is a replay. Only the record of a failed attempt can tie it to the latest rotation.
	failed := run.planned.Failed
	isLatest := run.Request.Key == failed.Key && failed.covers(run.before.SecretSince)
	return run.replay(isLatest)
}

// correctedBy takes the times from a read that shows a new rotation, unless that is later than this one can be.
func (secret datedSecret) correctedBy(read Report) datedSecret {
	isAnotherRotation := read.SecretSince.After(secret.rotatedAt) && !duration.IsStoredAs(secret.rotatedAt, read.SecretSince)
	if isAnotherRotation {
		secret.supersededAt = read.SecretSince
		return secret
	}
	return datedSecret{rotatedAt: read.SecretSince, overlapEnd: read.OverlapEnd}
}

// byReply estimates what the reply leaves out. The rotation gets the latest time
// that it can have, so that it is never taken for someone else's.
func (run Run) byReply(result Result) datedSecret {
	secret := datedSecret{
		rotatedAt:  cmp.Or(result.RotatedAt, result.EffectBy),
		overlapEnd: result.OverlapEnd,
	}
	if !result.TellsOverlap {
		secret.overlapEnd = run.earliestOverlapEnd(result)
	}
	if !secret.overlapEnd.After(secret.rotatedAt) {
		secret.overlapEnd = time.Time{}
	}
	return secret
}

// earliestOverlapEnd errs early, so that no secret which has ended is called previous.
func (run Run) earliestOverlapEnd(result Result) time.Time {
	start := result.SentAt
	overlapHours := run.Request.OverlapHours

	// Without times, either this request or the lost one may have been the one that took effect.
	if !run.before.HasTimes && !run.hasNewKey() {
		lost := run.planned.Failed
		start = cmp.Or(lost.SentAt, lost.GaveUpAt)
		lostHours := run.planned.lostOverlapHours(run.before)
		// If no overlap is wanted now, that of the lost request still has to be revoked.
		if overlapHours == 0 || lostHours < overlapHours {
			overlapHours = lostHours
		}
	}
	return cmp.Or(result.RotatedAt, start).Add(hours(overlapHours))
}

// replay accepts a replayed secret only as the latest rotation's, and only if state is missing that one.
// Otherwise the request was for a new secret, and an old key happened to come round again.
func (run Run) replay(isLatest bool) datedSecret {
	before := run.before
	// Once its overlap is over, rotating again costs no secret, and settles the schedule.
	isDueAlready := before.OverlapEnd.IsZero() && isDue(before.SecretSince, run.config.Period.Value, before.Now)
	if !isLatest || !run.planned.lacksCurrentSecret() || isDueAlready {
		return datedSecret{standing: isStale}
	}
	return datedSecret{standing: isFetched, rotatedAt: before.SecretSince, overlapEnd: before.OverlapEnd}
}
