package duration

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// ParseTime reads an RFC 3339 time, or a date as midnight UTC. It refuses a time of day
// without a zone, which could be any of 24 hours.
func ParseTime(text string) (time.Time, error) {
	tidy := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if parsed, err := time.Parse(layout, tidy); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf(`%q is neither an RFC 3339 time with a zone, such as "2027-01-31T09:00:00Z", nor a date, such as "2027-01-31"`, text)
}

// Moment is a fixed time, or a span before now. The zero value is no moment.
type Moment struct {
	At  time.Time
	Ago time.Duration
}

var looksLikeSpan = regexp.MustCompile(`^\s*[\d.]+\s*\pL`)

// ParseMoment reads what [ParseTime] reads, or a span such as "72h" or "3d".
func ParseMoment(text string) (Moment, error) {
	if looksLikeSpan.MatchString(text) {
		span, err := ParsePositive(text)
		return Moment{Ago: span}, err
	}
	at, err := ParseTime(text)
	if err != nil {
		return Moment{}, fmt.Errorf(`%w, nor a span, such as "72h" or "3d"`, err)
	}
	return Moment{At: at}, nil
}

// Time returns the moment's time, or the zero time for no moment.
func (m Moment) Time(now time.Time) time.Time {
	if m.Ago > 0 {
		return now.Add(-m.Ago)
	}
	return m.At
}

// Text writes a time for a message or a command line: in RFC 3339, UTC and whole seconds.
func Text(at time.Time) string { return at.UTC().Format(time.RFC3339) }
