package argument

import (
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// The kinds of argument that several subjects have.
var (
	ID          Parser[sursa.ID]          = sursa.ParseID
	TypePattern Parser[sursa.TypePattern] = sursa.ParseTypePattern
	Duration    Parser[time.Duration]     = duration.ParsePositive
	Time        Parser[time.Time]         = duration.ParseTime
	Moment      Parser[duration.Moment]   = duration.ParseMoment
)

// MomentFormat describes a [Moment].
const MomentFormat = "an RFC 3339 time, a date (midnight UTC), or a span before now such as `72h` or `3d`"
