package duration

import "time"

// IsLater compares two times at the coarser of their precisions, since one
// reply may give whole seconds where another gives fractions.
func IsLater(at, than time.Time) bool {
	precision := max(precisionOf(at), precisionOf(than))
	return at.Truncate(precision).After(than.Truncate(precision))
}

func precisionOf(at time.Time) time.Duration {
	for precision := time.Second; ; precision /= 1000 {
		if time.Duration(at.Nanosecond())%precision == 0 {
			return precision
		}
	}
}

// IsSame tells whether two times agree at the coarser of their precisions.
func IsSame(a, b time.Time) bool { return !IsLater(a, b) && !IsLater(b, a) }
