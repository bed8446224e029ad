package rotation

import "time"

// A secret is due a little early, so that an apply on the same cadence that starts
// a few minutes sooner than the last one does not skip a turn.
const (
	earlyShare = 20 // a twentieth of the period
	maxEarly   = time.Hour
)

// NextRotation returns when a period ends, or the zero time without a schedule.
func NextRotation(rotatedAt time.Time, period time.Duration) time.Time {
	if period == 0 {
		return time.Time{}
	}
	return rotatedAt.Add(period)
}

func isDue(rotatedAt time.Time, period time.Duration, now time.Time) bool {
	early := min(period/earlyShare, maxEarly)
	return period > 0 && !now.Before(rotatedAt.Add(period-early))
}

func statusAt(rotatedAt time.Time, period time.Duration, now time.Time) Status {
	if isDue(rotatedAt, period, now) {
		return Due
	}
	return Current
}

// versionEpoch lets a count of seconds fit a signed 32-bit integer until 2088.
var versionEpoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// nextVersion follows the time, so that it grows across a replacement, which knows no prior version.
func nextVersion(prior int64, rotatedAt time.Time) int64 {
	return max(prior+1, rotatedAt.Unix()-versionEpoch.Unix())
}

// Pause returns how long to wait so that a rotation falls in a later second than the last one.
// Then it has a higher version, and can be told from that one even in whole seconds.
func Pause(lastRotation, now time.Time) time.Duration {
	nextSecond := lastRotation.Truncate(time.Second).Add(time.Second)
	return min(max(0, nextSecond.Sub(now)), time.Second)
}
