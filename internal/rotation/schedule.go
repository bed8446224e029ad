package rotation

import "time"

// A secret becomes due up to an hour early, so that a weekly job never misses a weekly rotation by minutes.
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
