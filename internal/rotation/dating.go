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
	standing              standing
	rotatedAt, overlapEnd time.Time
	supersededAt          time.Time // of a rotation that may have come after it
}

// needsReadToDate is also true where times come in whole seconds. Later refreshes compare with reads,
// and could not tell this rotation, rounded another way, from someone else's a second later.
func (run Run) needsReadToDate(result Result) bool {
	if !run.before.HasTimes || result.RotatedAt.IsZero() {
		return run.before.HasTimes
	}
	return run.isNewByReply(result) && (duration.IsWholeSecond(result.RotatedAt) || duration.IsWholeSecond(run.before.SecretSince))
}

func (run Run) isNewByReply(result Result) bool {
	return run.hasNewKey() || duration.IsLater(result.RotatedAt, run.before.SecretSince)
}

// date judges a secret by the times in its reply, or else by a read.
func (run Run) date(result Result) datedSecret {
	secret, read, isDated := run.byReply(result), result.Read, !result.RotatedAt.IsZero()
	switch {
	case !run.before.HasTimes:
		return secret
	case isDated && !run.isNewByReply(result):
		return run.replay(duration.IsStoredAs(result.RotatedAt, run.before.SecretSince))
	case run.IsNewRotation(read) && read.SecretSince.After(secret.rotatedAt) && !duration.IsStoredAs(secret.rotatedAt, read.SecretSince):
		secret.supersededAt = read.SecretSince
		return secret
	case run.IsNewRotation(read):
		return datedSecret{rotatedAt: read.SecretSince, overlapEnd: read.OverlapEnd}
	case isDated || run.hasNewKey():
		return secret
	case read == nil:
		return datedSecret{standing: isUndecided}
	}
	failed := run.planned.Failed
	return run.replay(run.Request.Key == failed.Key && failed.covers(run.before.SecretSince))
}

// byReply estimates what the reply leaves out. The rotation gets the latest time that it can have, so that it is
// never taken for someone else's. The overlap gets the earliest end, so that no ended secret is called previous.
func (run Run) byReply(result Result) datedSecret {
	secret := datedSecret{rotatedAt: cmp.Or(result.RotatedAt, result.EffectBy), overlapEnd: result.OverlapEnd}
	if !result.TellsOverlap {
		start, overlap := result.SentAt, run.Request.OverlapHours
		if failed := run.planned.Failed; !run.before.HasTimes && !run.hasNewKey() {
			// Either request may have been the one that took effect. If none is wanted now, the overlap is revoked anyway.
			lost := run.planned.lostOverlapHours(run.before)
			start, overlap = cmp.Or(failed.SentAt, failed.GaveUpAt), min(lost, cmp.Or(overlap, lost))
		}
		secret.overlapEnd = cmp.Or(result.RotatedAt, start).Add(hours(overlap))
	}
	if !secret.overlapEnd.After(secret.rotatedAt) {
		secret.overlapEnd = time.Time{}
	}
	return secret
}

// replay accepts a replayed secret only as the latest rotation's, and only if state is missing that one.
// Otherwise the request was for a new secret, and an old key happened to come round again.
func (run Run) replay(isLatest bool) datedSecret {
	before, planned := run.before, run.planned
	isMissing := planned.Status == Superseded || planned.Status == Imported
	// Once its overlap is over, rotating again costs no secret, and settles the schedule.
	isDueAlready := before.OverlapEnd.IsZero() && isDue(before.SecretSince, run.config.Period.Value, before.Now)
	if !isLatest || !isMissing || isDueAlready {
		return datedSecret{standing: isStale}
	}
	return datedSecret{standing: isFetched, rotatedAt: before.SecretSince, overlapEnd: before.OverlapEnd}
}
