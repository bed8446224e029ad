package argument

import (
	"fmt"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// The kinds of argument that several subjects have.
var (
	ID          Parser[sursa.ID]          = sursa.ParseID
	TypePattern Parser[sursa.TypePattern] = sursa.ParseTypePattern
	Duration    Parser[time.Duration]     = parsePositiveDuration
	Time        Parser[time.Time]         = parseTime
)

func parsePositiveDuration(text string) (time.Duration, error) {
	span, err := duration.Parse(text)
	if err == nil && span == 0 {
		err = fmt.Errorf("%q is not longer than zero", text)
	}
	return span, err
}

// parseTime refuses a time of day without a zone, which could be any of 24 hours.
func parseTime(text string) (time.Time, error) {
	tidy := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if parsed, err := time.Parse(layout, tidy); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, fmt.Errorf(`%q is neither an RFC 3339 time with a zone, such as "2027-01-31T09:00:00Z", nor a date, such as "2027-01-31"`, text)
}
