package duration

import "time"

// IsLater compares two times at the coarser of their precisions. One reply may give whole seconds
// where another gives fractions, and a database may have rounded them down or up.
func IsLater(at, than time.Time) bool {
	return at.Sub(than) >= max(precisionOf(at), precisionOf(than))
}

// IsSame tells whether two times may be one moment, given with different precision.
func IsSame(a, b time.Time) bool { return !IsLater(a, b) && !IsLater(b, a) }

// IsStoredAs is [IsSame] for a time from the reply to a write and one from a later read.
// The reply may have dropped the fraction that the database then rounded up.
func IsStoredAs(replied, read time.Time) bool {
	return IsSame(replied, read) || (IsWholeSecond(replied) && read.Sub(replied) == time.Second)
}

// IsWholeSecond tells whether a time has no fraction.
func IsWholeSecond(at time.Time) bool { return at.Nanosecond() == 0 }

func precisionOf(at time.Time) time.Duration {
	for precision := time.Second; ; precision /= 1000 {
		if time.Duration(at.Nanosecond())%precision == 0 {
			return precision
		}
	}
}
