package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// ReplicaLag is how far reads trail writes with [Variations.LaggingReads].
const ReplicaLag = 2 * time.Second

// keyLifetime is how long a reply is kept with [Variations.ForgetKeys].
const keyLifetime = 24 * time.Hour

// Variations are the ways in which a server may differ and still fit the API assumptions.
type Variations struct {
	HTTP2                 bool // read by [Server.Listen]
	StringIDs             bool
	OmitRotationFields    bool
	OmitList              bool
	LaggingReads          bool
	WholeSecondReads      bool
	WholeSecondReplies    bool
	SecretOnlyRotation    bool
	RotatedAtRegistration bool
	StoreErrors           bool // an injected [Status] is replayed under its idempotency key
	ForgetKeys            bool
	PlainConflict         bool
	Respell               bool
	EmptyPages            bool
	RoundUpTimes          bool // reads give a webhook's times rounded up to a second
	LateFirstWrite        bool // the first write to a new webhook answers 404
	ExpandPatterns        bool
	UpperCaseStatuses     bool
	OffsetCursors         bool

	// These matter only with [Options.RateLimit].
	FixedWindow    bool
	NoRetryAfter   bool
	ZeroRetryAfter bool

	ExclusiveSince            bool
	PendingRetries            bool // a delivery stays pending while it is retried
	RedeliveryRows            bool // a redelivery is a new row in the log
	ImmediateRedelivery       bool // it is one attempt, outside the ordered queue
	NoRedeliveryWhileRetrying bool // one of a delivery that is being retried is refused
}

func (v *Variations) byName() map[string]*bool {
	return map[string]*bool{
		"http2":                        &v.HTTP2,
		"string-ids":                   &v.StringIDs,
		"no-rotation-fields":           &v.OmitRotationFields,
		"no-list":                      &v.OmitList,
		"lagging-reads":                &v.LaggingReads,
		"whole-second-reads":           &v.WholeSecondReads,
		"whole-second-replies":         &v.WholeSecondReplies,
		"secret-only-rotation":         &v.SecretOnlyRotation,
		"rotated-at-registration":      &v.RotatedAtRegistration,
		"stored-errors":                &v.StoreErrors,
		"forgotten-keys":               &v.ForgetKeys,
		"plain-conflict":               &v.PlainConflict,
		"respelling":                   &v.Respell,
		"empty-pages":                  &v.EmptyPages,
		"rounded-up-times":             &v.RoundUpTimes,
		"late-first-write":             &v.LateFirstWrite,
		"expanded-patterns":            &v.ExpandPatterns,
		"exclusive-since":              &v.ExclusiveSince,
		"pending-retries":              &v.PendingRetries,
		"redelivery-rows":              &v.RedeliveryRows,
		"immediate-redelivery":         &v.ImmediateRedelivery,
		"no-redelivery-while-retrying": &v.NoRedeliveryWhileRetrying,
		"offset-cursors":               &v.OffsetCursors,
		"fixed-window":                 &v.FixedWindow,
		"no-retry-after":               &v.NoRetryAfter,
		"zero-retry-after":             &v.ZeroRetryAfter,
		"upper-case-statuses":          &v.UpperCaseStatuses,
	}
}

// VariationNames lists what [Variations.Enable] takes.
func VariationNames() []string {
	return slices.Sorted(maps.Keys(new(Variations).byName()))
}

// Enable switches on the variations in a list that is separated by commas.
func (v *Variations) Enable(names string) error {
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(names), ",", " ")) {
		enabled := v.byName()[name]
		if enabled == nil {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(VariationNames(), ", "))
		}
		*enabled = true
	}
	return nil
}

// readHorizon is the latest time whose writes a read sees.
func (s *Server) readHorizon() time.Time {
	if s.options.LaggingReads {
		return s.now().Add(-cmp.Or(s.options.Lag, ReplicaLag))
	}
	return s.now()
}

// showTime gives a time the precision that the reply to this call has.
func (s *Server) showTime(c call, at time.Time) time.Time {
	if s.options.RoundUpTimes && c.isRead() {
		return at.Add(time.Second - 1).Truncate(time.Second)
	}
	wholeSeconds := s.options.WholeSecondReplies
	if c.isRead() {
		wholeSeconds = s.options.WholeSecondReads
	}
	if wholeSeconds {
		return at.Truncate(time.Second)
	}
	return at
}

// respelled is what a server with a spelling of its own stores.
func (s settings) respelled() settings {
	withSlash := *s.url
	withSlash.Path = strings.TrimSuffix(withSlash.Path, "/") + "/"
	withSlash.RawPath = ""
	s.url = &withSlash
	s.description = strings.Join(strings.Fields(s.description), " ")
	return s
}

func (s *Server) showStatus(status string) string {
	if s.options.UpperCaseStatuses {
		return strings.ToUpper(status)
	}
	return status
}

// expandPatterns replaces card.* with the types that it stands for.
func expandPatterns(names []string) []string {
	if !slices.Contains(names, "card.*") {
		return names
	}
	others := slices.DeleteFunc(names, func(name string) bool { return name == "card.*" })
	return append(others, "card.published", "card.updated", "card.verified", "card.archived")
}
