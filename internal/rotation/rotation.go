// Package rotation says what happens to a webhook's secret next. It does no I/O and reads no clock.
//
// A refresh calls [Observe]. Plan and apply both call [Decide]. An apply that rotates takes its
// idempotency keys from [Keys], and has [State.Accept] judge each secret that it gets.
//
// Together they keep two promises. The secret that receivers hold stops signing only when its
// overlap runs out, or in an apply whose plan said so. And a secret that state calls current or
// previous does sign, as of the last refresh.
package rotation

import "time"

// Input is a configured value, which a plan may not know yet.
type Input[T any] struct {
	Value   T
	Unknown bool
}

// Config is what the user asks for.
type Config struct {
	WebhookID         Input[string]
	Triggers          Input[map[string]string] // without the null ones
	Recipients        Input[[]string]          // sorted
	Period            Input[time.Duration]     // zero without a schedule
	OverlapHours      Input[int64]
	HasExistingSecret Input[bool]
}

// Status says how the secret in state relates to Sursa's.
type Status string

// The statuses, as users see them.
const (
	Current    Status = "current"
	Due        Status = "due"
	Superseded Status = "superseded"
	Imported   Status = "imported" // there is no secret yet
)

// State is what was saved last. The zero value is a resource that does not exist yet.
type State struct {
	WebhookID    string
	Triggers     map[string]string
	Recipients   []string
	Period       time.Duration
	OverlapHours int64

	Status      Status
	RotatedAt   time.Time
	OverlapEnd  time.Time // zero if none is open
	HasPrevious bool      // state holds the secret that signs until then
	Version     int64

	Notes  Notes
	Failed Attempt
}

// Notes are what state remembers about the present secret without showing it.
type Notes struct {
	// The first and the last rotation that refreshes saw after this secret's.
	FirstLater time.Time `json:"first_later,omitzero"`
	LastLater  time.Time `json:"last_later,omitzero"`
	// OverlapUnknown means that an imported webhook may have an overlap open that Sursa does not report.
	OverlapUnknown bool `json:"overlap_unknown,omitempty"`
	// PreviousUnused means that the secret before it was replaced in the apply that registered the webhook.
	PreviousUnused bool `json:"previous_unused,omitempty"`
}

// Attempt is the latest request for a new secret, if it failed.
type Attempt struct {
	Key      string    `json:"key"`
	Intent   string    `json:"intent,omitempty"` // which triggers and recipients it was for; empty means any
	Refused  bool      `json:"refused,omitempty"`
	After    time.Time `json:"after,omitzero"`     // the latest rotation that was known before it
	EffectBy time.Time `json:"effect_by,omitzero"` // a rotation later than this is not provably its own
	GaveUpAt time.Time `json:"gave_up_at"`
}

// Report is what Sursa said about the webhook. The zero value is no report.
type Report struct {
	Now         time.Time // zero in a plan, which must give the same result whenever it is applied
	IsNew       bool      // this very run registers the webhook, so nobody holds a secret of it
	HasTimes    bool      // Sursa reports rotations; otherwise SecretSince is the registration
	SecretSince time.Time
	OverlapEnd  time.Time // zero if none is open
}
