// Package duration reads times and spans of time as people write them.
package duration

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// splitNumber could be one number or two.
var splitNumber = regexp.MustCompile(`[\d.]\s+[\d.]`)

// Parse reads a Go duration that may start with days, such as "720h", "90d" or "1d12h".
// It ignores spaces and letter case, and refuses negative spans.
func Parse(text string) (time.Duration, error) {
	invalid := fmt.Errorf(`%q is not a duration: write a number and a unit (ms, s, m, h or d), such as "30s" or "90d"`, text)
	compact := strings.Join(strings.Fields(text), "")
	if splitNumber.MatchString(text) {
		return 0, invalid
	}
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

// ParsePositive is [Parse] for a span that must not be zero.
func ParsePositive(text string) (time.Duration, error) {
	span, err := Parse(text)
	if err == nil && span == 0 {
		err = fmt.Errorf("%q is not longer than zero", text)
	}
	return span, err
}

// SpanText writes a span for a message, as "10 s" or "1h0m0s".
func SpanText(span time.Duration) string {
	if span < time.Minute {
		return fmt.Sprintf("%g s", span.Round(100*time.Millisecond).Seconds())
	}
	return span.Round(time.Second).String()
}
