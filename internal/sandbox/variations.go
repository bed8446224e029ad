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

type variation struct {
	isEnabled *bool
	meaning   string
}

func (v *Variations) byName() map[string]variation {
	return map[string]variation{
		"http2":                        {&v.HTTP2, "Speaks HTTP/2 over TLS, and prints SSL_CERT_FILE for its certificate (Linux only)."},
		"string-ids":                   {&v.StringIDs, "Has ids such as wh_1001."},
		"no-rotation-fields":           {&v.OmitRotationFields, "Reports no rotation times."},
		"no-list":                      {&v.OmitList, "Has no list of webhooks."},
		"lagging-reads":                {&v.LaggingReads, "Shows a write to reads 2 seconds late."},
		"whole-second-reads":           {&v.WholeSecondReads, "Drops the fraction from a webhook's times in reads."},
		"whole-second-replies":         {&v.WholeSecondReplies, "Drops the fraction from a webhook's times in replies to writes."},
		"secret-only-rotation":         {&v.SecretOnlyRotation, "Answers a rotation with the secret alone."},
		"rotated-at-registration":      {&v.RotatedAtRegistration, "Sets secret_rotated_at from the start."},
		"stored-errors":                {&v.StoreErrors, "Replays a 500 that a test injects, under its idempotency key."},
		"forgotten-keys":               {&v.ForgetKeys, "Forgets idempotency keys after a day."},
		"plain-conflict":               {&v.PlainConflict, "Sends its 409 in another shape."},
		"respelling":                   {&v.Respell, "Adds a slash to each URL's path, and tidies the spaces in descriptions."},
		"empty-pages":                  {&v.EmptyPages, "Starts each list with an empty page and a cursor."},
		"rounded-up-times":             {&v.RoundUpTimes, "Rounds a webhook's times up to a second in reads."},
		"late-first-write":             {&v.LateFirstWrite, "Answers 404 to the first write to a webhook that is under 2 seconds old."},
		"expanded-patterns":            {&v.ExpandPatterns, "Takes card.* in a webhook's events, and stores the four types that it stands for."},
		"exclusive-since":              {&v.ExclusiveSince, "Leaves out the events of exactly created_since."},
		"pending-retries":              {&v.PendingRetries, "Keeps a delivery pending while it is retried."},
		"redelivery-rows":              {&v.RedeliveryRows, "Logs a redelivery as a new row."},
		"immediate-redelivery":         {&v.ImmediateRedelivery, "Makes a redelivery one attempt, outside the ordered queue."},
		"no-redelivery-while-retrying": {&v.NoRedeliveryWhileRetrying, "Refuses to redeliver a delivery that is being retried."},
		"offset-cursors":               {&v.OffsetCursors, "Counts rows in its cursors, so that a list which changes repeats or skips some."},
		"fixed-window":                 {&v.FixedWindow, "With -rate-limit, counts requests per whole second instead of using a token bucket."},
		"no-retry-after":               {&v.NoRetryAfter, "Sends its 429 with no Retry-After."},
		"zero-retry-after":             {&v.ZeroRetryAfter, "Sends its 429 with a Retry-After of 0."},
		"upper-case-statuses":          {&v.UpperCaseStatuses, "Spells statuses as PAUSED and SUCCEEDED."},
	}
}

// Meaning says what the sandbox does under one of the [VariationNames].
func Meaning(name string) string { return new(Variations).byName()[name].meaning }

// VariationNames lists what [Variations.Enable] takes.
func VariationNames() []string {
	return slices.Sorted(maps.Keys(new(Variations).byName()))
}

// Enable switches on the variations in a list that is separated by commas.
func (v *Variations) Enable(names string) error {
	for name := range strings.FieldsSeq(strings.ReplaceAll(strings.ToLower(names), ",", " ")) {
		enabled := v.byName()[name].isEnabled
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
