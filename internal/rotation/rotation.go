package rotation

import "time"

// Input is a configured value, which a plan may not know yet.
type Input[T any] struct {
	Value   T
	Unknown bool
}

// Config is what the user asks for.
type Config struct {
	WebhookID      Input[string]
	Triggers       Input[map[string]string] // without the null ones
	Recipients     Input[[]string]          // sorted
	Period         Input[time.Duration]     // zero without a schedule
	OverlapHours   Input[int64]
	ExistingSecret Input[string] // the [Fingerprint] of existing_secret_wo; empty without one
	// IsExistingSecretSuperseded is set if the plan has seen a webhook that was created with that secret, and rotated since.
	IsExistingSecretSuperseded bool
	// ExpectedSince is when the secret was issued that a first rotation replaces, as its plan saw it. Zero if it did not.
	ExpectedSince time.Time
}

// isIntentUnknown tells whether an argument whose change asks for a new secret is not known yet.
func (config Config) isIntentUnknown() bool {
	return config.Triggers.Unknown || config.Recipients.Unknown
}

func (config Config) hasUnknownInput() bool {
	return config.isIntentUnknown() || config.Period.Unknown || config.OverlapHours.Unknown || config.ExistingSecret.Unknown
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
	// OverlapUnknown means that Sursa reports no rotations, so that one which state never saw may have opened an overlap.
	OverlapUnknown bool `json:"overlap_unknown,omitempty"`
	// PreviousUnused means that the secret before it was replaced in the apply that registered the webhook.
	PreviousUnused bool `json:"previous_unused,omitempty"`
	// Adopted is the [Fingerprint] of a secret that was taken on trust. Nothing else may be corrected by giving another.
	Adopted string `json:"adopted,omitempty"`
	// AdoptedBefore is that of one which has been rotated away since, and which a stale variable may still give.
	AdoptedBefore string `json:"adopted_before,omitempty"`
	// RevocationPending means that the secret came with an overlap although the configuration asks for none.
	RevocationPending bool `json:"revocation_pending,omitempty"`
}

// Attempt is the latest request for a new secret, if it failed.
type Attempt struct {
	Key          string    `json:"key"`
	Intent       string    `json:"intent,omitempty"` // which triggers and recipients it was for; empty means any
	Refused      bool      `json:"refused,omitempty"`
	After        time.Time `json:"after,omitzero"`     // the latest rotation that was known before it
	EffectBy     time.Time `json:"effect_by,omitzero"` // a rotation later than this is not provably its own
	GaveUpAt     time.Time `json:"gave_up_at"`
	SentAt       time.Time `json:"sent_at,omitzero"`
	OverlapHours int64     `json:"overlap_hours,omitempty"`
}

// Report is what Sursa said about the webhook. The zero value is no report.
type Report struct {
	Now         time.Time // zero in a plan, which must give the same result whenever it is applied
	IsNew       bool      // this very run registers the webhook, so nobody holds a secret of it
	IsMissing   bool      // a plan found no such webhook, as for a mock id; an apply fails instead
	HasTimes    bool      // Sursa reports rotations; otherwise SecretSince is the registration
	WasRotated  bool      // so SecretSince is that of a rotation
	SecretSince time.Time
	OverlapEnd  time.Time // zero if none is open
}
