// Package duration reads spans of time as people write them.
package duration

import (
	"fmt"
	"strings"
	"time"
)

// Parse reads a Go duration that may start with days, such as "720h", "90d" or "1d12h".
// It ignores spaces and letter case, and refuses negative spans.
func Parse(text string) (time.Duration, error) {
	invalid := fmt.Errorf(`%q is not a duration: write a number and a unit (ms, s, m, h or d), such as "30s" or "90d"`, text)
	compact := strings.Join(strings.Fields(text), "")
	if strings.HasSuffix(compact, "M") {
		return 0, fmt.Errorf(`%q could mean minutes or months: write "m" for minutes, or a number of days such as "90d"`, text)
	}
	days, rest, hasDays := strings.Cut(strings.ToLower(compact), "d")
	if !hasDays {
		days, rest = "0", days
	} else if rest == "" {
		rest = "0"
	}
	daysAsHours, daysErr := time.ParseDuration(days + "h")
	remainder, restErr := time.ParseDuration(rest)
	if daysErr != nil || restErr != nil || strings.Trim(days, "0123456789.") != "" || remainder < 0 {
		return 0, invalid
	}
	const century = 100 * 365 * 24 * time.Hour
	if daysAsHours > century/24 || remainder > century-24*daysAsHours {
		return 0, fmt.Errorf("%q is longer than the limit of 100 years", text)
	}
	return 24*daysAsHours + remainder, nil
}
