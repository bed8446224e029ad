package rotation

import (
	"maps"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// Step is what an apply does with the secret.
type Step string

// The steps.
const (
	Keep          Step = "keep"
	Adopt         Step = "adopt"                 // store the secret that the team holds
	Rotate        Step = "rotate"                // get a new secret
	FetchLost     Step = "fetch the lost secret" // of a rotation whose reply was lost
	Revoke        Step = "revoke"                // end the overlap
	Refuse        Step = "refuse"
	DecideAtApply Step = "decide at apply"
)

// Reason is why a step is taken.
type Reason string

// The reasons.
const (
	NoChange           Reason = "nothing asks for a new secret"
	NewWebhook         Reason = "the webhook is new"
	FirstRotation      Reason = "the webhook exists, and this resource has never held its secret"
	SecretGiven        Reason = "the team gives the secret"
	SecretNotGiven     Reason = "it was imported, and no secret is given"
	GivenSuperseded    Reason = "the secret that the team gives is known to be superseded"
	OtherWebhookNamed  Reason = "it was imported for another webhook than the configuration names"
	InputChanged       Reason = "a trigger or a recipient changed"
	ScheduleDue        Reason = "the schedule is due"
	RotatedElsewhere   Reason = "someone else rotated"
	RotatedOrKilled    Reason = "someone else rotated, or an apply that was killed did"
	ReplyLost          Reason = "an earlier apply got no reply"
	RotatedSincePlan   Reason = "someone rotated since the plan"
	OverlapSetToZero   Reason = "the overlap changed to zero"
	UnknownWebhook     Reason = "the webhook is not known yet"
	MissingWebhook     Reason = "the plan finds no such webhook"
	UnknownInput       Reason = "an input is not known yet"
	UnknownOverlap     Reason = "the overlap is not known yet"
	RotatedLater       Reason = "Sursa reports a later rotation"
	RotationInFuture   Reason = "the rotation that is named has not happened yet"
	RevocationAsked    Reason = "the overlap is the one that is to end"
	ScheduleNeedsClock Reason = "the new schedule may be due"
)

// Hazard is a way in which a step can leave receivers without a secret that signs. The plan has to name each.
type Hazard string

// The hazards.
const (
	CutsOverlap  Hazard = "cuts the open overlap short"
	NoOverlap    Hazard = "rotates with no overlap"
	Revokes      Hazard = "revokes the previous secret"
	TrustsSecret Hazard = "stores a secret that no call can check"
	// AnyWebhook is for a resource that holds a secret, and whose webhook_id is unknown. Terraform does not say where an unknown value comes from.
	AnyWebhook Hazard = "rotates whichever webhook the id turns out to name"
)

// Decision is a step with its reason.
type Decision struct {
	Step    Step
	Reason  Reason
	Hazards []Hazard
	Revokes bool // the overlap ends before the step is taken
}

// MayChangeSecret tells whether a plan has to leave the outputs unknown.
func (d Decision) MayChangeSecret() bool {
	if d.Step == DecideAtApply {
		return d.Reason != UnknownOverlap
	}
	return d.Step == Rotate || d.Step == FetchLost
}

// MayCutOverlap tells whether a rotation may end a secret that signs at once. A plan that cannot see its webhook
// says no, and the apply, which decides again, is stopped if the answer is then yes.
func (d Decision) MayCutOverlap() bool {
	return slices.Contains(d.Hazards, CutsOverlap) || slices.Contains(d.Hazards, NoOverlap) || slices.Contains(d.Hazards, AnyWebhook)
}

// Decide is the one place that says what happens next. A plan gives a report only for a webhook that
// state does not describe; an apply gives a fresh one, with the time.
func Decide(config Config, state State, report Report) Decision {
	if !state.Describes(config) {
		return decideFirst(config, state, report)
	}
	decision := decideNext(config, state, report.Now)
	if decision.Step != Keep && state.isSupersededBy(report) {
		return Decision{Step: Refuse, Reason: RotatedSincePlan}
	}
	if config.WebhookID.Unknown {
		return awaitWebhook(decision)
	}
	if decision.Step == Adopt && config.IsExistingSecretSuperseded {
		return Decision{Step: Refuse, Reason: GivenSuperseded}
	}
	return decision
}

// Describes tells whether the state is about the configured webhook, or may turn out to be.
func (state State) Describes(config Config) bool {
	return state.WebhookID != "" && (config.WebhookID.Unknown || config.WebhookID.Value == state.WebhookID)
}

// decideFirst is for a webhook whose secret this resource has never held.
func decideFirst(config Config, state State, report Report) Decision {
	if state.Status == Imported {
		return Decision{Step: Refuse, Reason: OtherWebhookNamed}
	}
	// These two plan the harmless outcome. See [Decision.MayCutOverlap].
	if config.WebhookID.Unknown {
		return Decision{Step: Rotate, Reason: UnknownWebhook}
	}
	if report.IsMissing {
		return Decision{Step: Rotate, Reason: MissingWebhook}
	}
	if report.IsNew {
		return Decision{Step: Rotate, Reason: NewWebhook}
	}
	if !config.ExpectedSince.IsZero() && !duration.IsSame(config.ExpectedSince, report.SecretSince) {
		return Decision{Step: Refuse, Reason: RotatedSincePlan}
	}
	mayHaveOverlap := !report.HasTimes || !report.OverlapEnd.IsZero()
	return Decision{Step: Rotate, Reason: FirstRotation, Hazards: rotationHazards(config, mayHaveOverlap)}
}

// awaitWebhook keeps the warnings of a decision that holds if the webhook turns out the same.
func awaitWebhook(ifSame Decision) Decision {
	reason := UnknownWebhook
	if ifSame.MayChangeSecret() {
		reason = ifSame.Reason
	}
	return Decision{Step: DecideAtApply, Reason: reason, Hazards: append(ifSame.Hazards, AnyWebhook)}
}

// decideNext is for the webhook that state describes. The first case that fits wins.
func decideNext(config Config, state State, now time.Time) Decision {
	hasOverlap := !state.OverlapEnd.IsZero()
	isOverlapInUse := hasOverlap && !state.Notes.PreviousUnused
	ifRotating := rotationHazards(config, isOverlapInUse || state.Notes.OverlapUnknown)
	var ifKeeping []Hazard
	if mayRevoke(config, state) && hasOverlap {
		ifKeeping = []Hazard{Revokes}
	}
	either := slices.Concat(ifRotating, ifKeeping)
	schedule := judgeSchedule(config, state, now)
	// Adopting would swallow a rotation that is asked for, or the secret of an apply that was killed.
	mayCorrect := state.mayBeGivenAnother(config) && !state.hadReasonToRotate(config)
	mayTurnOutToFetch := state.isMissingLostSecret() && config.isIntentUnknown()

	switch {
	case state.mayFetchLost(config):
		return Decision{Step: FetchLost, Reason: ReplyLost, Hazards: rotationHazards(config, false)}

	case state.Status == Imported && (config.ExistingSecret.Unknown || mayTurnOutToFetch):
		return Decision{Step: DecideAtApply, Reason: SecretNotGiven, Hazards: append(ifRotating, TrustsSecret)}
	case state.Status == Imported && config.ExistingSecret.Value != "":
		return Decision{Step: Adopt, Reason: SecretGiven, Hazards: []Hazard{TrustsSecret}}
	case state.Status == Imported:
		return Decision{Step: Rotate, Reason: SecretNotGiven, Hazards: ifRotating}

	case mayCorrect && config.hasUnknownInput() && state.Status == Superseded:
		return Decision{Step: DecideAtApply, Reason: RotatedElsewhere, Hazards: append(either, TrustsSecret)}
	case mayCorrect && config.hasUnknownInput():
		return Decision{Step: DecideAtApply, Reason: UnknownInput, Hazards: append(either, TrustsSecret)}
	case mayCorrect && mayRevoke(config, state):
		return Decision{Step: Adopt, Reason: SecretGiven, Hazards: append(ifKeeping, TrustsSecret), Revokes: true}
	case mayCorrect:
		return Decision{Step: Adopt, Reason: SecretGiven, Hazards: []Hazard{TrustsSecret}}

	case state.Status == Superseded && state.hadReasonToRotate(config):
		return Decision{Step: Rotate, Reason: RotatedOrKilled, Hazards: ifRotating}
	case state.Status == Superseded:
		return Decision{Step: Rotate, Reason: RotatedElsewhere, Hazards: ifRotating}

	case state.inputChanged(config):
		return Decision{Step: Rotate, Reason: InputChanged, Hazards: ifRotating}
	case schedule == due:
		return Decision{Step: Rotate, Reason: ScheduleDue, Hazards: ifRotating}
	case config.isIntentUnknown():
		return Decision{Step: DecideAtApply, Reason: UnknownInput, Hazards: either}
	case schedule == needsClock:
		return Decision{Step: DecideAtApply, Reason: ScheduleNeedsClock, Hazards: either}

	case mayRevoke(config, state) && config.OverlapHours.Unknown:
		return Decision{Step: DecideAtApply, Reason: UnknownOverlap, Hazards: ifKeeping}
	case mayRevoke(config, state): // even if state shows no overlap, since that read may have been stale
		return Decision{Step: Revoke, Reason: OverlapSetToZero, Hazards: ifKeeping, Revokes: true}
	}
	return Decision{Step: Keep, Reason: NoChange}
}

func rotationHazards(config Config, hasOverlap bool) []Hazard {
	var hazards []Hazard
	if hasOverlap {
		hazards = append(hazards, CutsOverlap)
	}
	if mayBeZero(config.OverlapHours) {
		hazards = append(hazards, NoOverlap)
	}
	return hazards
}

func mayBeZero(hours Input[int64]) bool { return hours.Unknown || hours.Value == 0 }

// mayRevoke is for a change to zero, not for zero itself: an adopted secret keeps the overlap that it came with.
func mayRevoke(config Config, state State) bool {
	return mayBeZero(config.OverlapHours) && (state.OverlapHours != 0 || state.Notes.RevocationPending)
}

// mayBeGivenAnother tells whether existing_secret_wo may differ from an adopted secret that state still holds.
func (state State) mayBeGivenAnother(config Config) bool {
	given := config.ExistingSecret
	isAnother := given.Value != "" && given.Value != state.Notes.Adopted && given.Value != state.Notes.AdoptedBefore
	return state.Notes.Adopted != "" && (given.Unknown || isAnother)
}

func (state State) inputChanged(config Config) bool {
	triggersChanged := !config.Triggers.Unknown && !maps.Equal(config.Triggers.Value, state.Triggers)
	recipientsChanged := !config.Recipients.Unknown && !slices.Equal(config.Recipients.Value, state.Recipients)
	return triggersChanged || recipientsChanged
}

// hadReasonToRotate tells whether an apply of this configuration could have made the later rotation.
func (state State) hadReasonToRotate(config Config) bool {
	wasDue := func(period time.Duration) bool { return isDue(state.RotatedAt, period, state.Notes.FirstLater) }
	return state.inputChanged(config) || wasDue(config.Period.Value) || wasDue(state.Period)
}

type scheduleVerdict int

const (
	notDue scheduleVerdict = iota
	due
	needsClock
)

// judgeSchedule goes by the last refresh where it can, so that a saved plan which
// crosses the deadline still matches its apply.
func judgeSchedule(config Config, state State, now time.Time) scheduleVerdict {
	period := config.Period.Value
	wasDue := state.Status == Due
	isLonger := state.Period > 0 && period >= state.Period
	isShorter := period <= state.Period
	switch {
	case config.Period.Unknown:
		return needsClock
	case period == 0, isLonger && !wasDue:
		return notDue
	case isShorter && wasDue:
		return due
	case now.IsZero():
		return needsClock
	case isDue(state.RotatedAt, period, now):
		return due
	}
	return notDue
}
