package rotation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const day = 24 * time.Hour

var rotatedAt = time.Date(2027, 1, 1, 0, 0, 0, 500e6, time.UTC)

// situation starts as a current secret with a schedule of 10 days, no open overlap and nothing changed, in a plan.
type situation struct {
	Config
	state  State
	report Report
}

type edit func(*situation)

func newSituation(edits ...edit) situation {
	s := situation{state: State{
		WebhookID: "1", Triggers: map[string]string{"n": "1"}, Period: 10 * day, OverlapHours: 24, Status: Current, RotatedAt: rotatedAt,
	}}
	s.WebhookID.Value, s.Triggers.Value, s.Period.Value, s.OverlapHours.Value = "1", s.state.Triggers, 10*day, 24
	for _, apply := range edits {
		apply(&s)
	}
	return s
}

func created(s *situation)        { s.state = State{} }
func imported(s *situation)       { s.state.Status = Imported }
func isDueNow(s *situation)       { s.state.Status = Due }
func inOverlap(s *situation)      { s.state.OverlapEnd, s.state.HasPrevious = rotatedAt.Add(day), true }
func previousUnused(s *situation) { s.state.Notes.PreviousUnused = true }
func newTrigger(s *situation)     { s.Triggers.Value = map[string]string{"n": "2"} }
func thirdTrigger(s *situation)   { s.Triggers.Value = map[string]string{"n": "3"} }
func sameTrigger(s *situation)    { s.Triggers.Value = s.state.Triggers }
func newRecipient(s *situation)   { s.Recipients.Value = []string{"age1"} }
func otherWebhook(s *situation)   { s.WebhookID.Value = "2" }
func zeroOverlap(s *situation)    { s.OverlapHours.Value = 0 }
func secretGiven(s *situation)    { s.HasExistingSecret.Value = true }
func unknownSecret(s *situation)  { s.HasExistingSecret.Unknown = true }
func unknownWebhook(s *situation) { s.WebhookID = Input[string]{Unknown: true} }
func unknownTrigger(s *situation) { s.Triggers.Unknown = true }
func unknownPeriod(s *situation)  { s.Period.Unknown = true }
func unknownOverlap(s *situation) { s.OverlapHours.Unknown = true }
func newWebhook(s *situation)     { s.report.IsNew = true }
func reported(s *situation)       { s.report.HasTimes, s.report.SecretSince = true, s.state.LatestKnown() }
func rotatedSince(s *situation)   { s.report.SecretSince = s.state.LatestKnown().Add(time.Second) }

func period(days time.Duration) edit { return func(s *situation) { s.Period.Value = days * day } }

// applied is 20 days after the rotation.
func applied(s *situation) {
	reported(s)
	s.report.Now = rotatedAt.Add(20 * day)
}

func superseded(after time.Duration) edit {
	return func(s *situation) {
		s.state.Status = Superseded
		s.state.noteLaterRotation(rotatedAt.Add(after))
	}
}

// supersededUnseen is what an unanswered attempt leads to where Sursa reports no rotations.
func supersededUnseen(s *situation) { s.state.Status = Superseded }

// unanswered is an attempt for the present configuration, an hour after the rotation.
func unanswered(s *situation) {
	s.state = s.state.Fail(s.Config, "key", rotatedAt.Add(time.Hour), rotatedAt.Add(time.Hour))
}

func TestDecide(t *testing.T) {
	cuts, none, revokes := []Hazard{CutsOverlap}, []Hazard{NoOverlap}, []Hazard{Revokes}
	for row, c := range []struct {
		when []edit
		want Decision
	}{
		{[]edit{}, Decision{Keep, NoChange, nil}},
		{[]edit{applied}, Decision{Keep, NoChange, nil}}, // the deadline passed since the plan
		{[]edit{applied, rotatedSince}, Decision{Keep, NoChange, nil}},
		{[]edit{secretGiven}, Decision{Keep, NoChange, nil}},

		{[]edit{created, newWebhook, zeroOverlap}, Decision{Rotate, NewWebhook, nil}},
		{[]edit{created, reported, secretGiven}, Decision{Rotate, FirstRotation, nil}},
		{[]edit{created, unknownWebhook}, Decision{Rotate, FirstRotation, cuts}},
		{[]edit{inOverlap, otherWebhook, reported}, Decision{Rotate, FirstRotation, nil}},

		{[]edit{imported, secretGiven, newTrigger, zeroOverlap, inOverlap, applied}, Decision{Adopt, SecretGiven, nil}},
		{[]edit{imported, secretGiven, applied, rotatedSince}, Decision{Refuse, RotatedSincePlan, nil}},
		{[]edit{imported, secretGiven, otherWebhook}, Decision{Refuse, OtherWebhookNamed, nil}},
		{[]edit{imported, unknownSecret}, Decision{DecideAtApply, SecretNotGiven, nil}},
		{[]edit{imported, inOverlap}, Decision{Rotate, SecretNotGiven, cuts}},

		{[]edit{newTrigger}, Decision{Rotate, InputChanged, nil}},
		{[]edit{newRecipient, inOverlap}, Decision{Rotate, InputChanged, cuts}},
		{[]edit{newTrigger, inOverlap, previousUnused}, Decision{Rotate, InputChanged, nil}},
		{[]edit{newTrigger, zeroOverlap}, Decision{Rotate, InputChanged, none}},
		{[]edit{newTrigger, applied, rotatedSince}, Decision{Refuse, RotatedSincePlan, nil}},

		{[]edit{isDueNow}, Decision{Rotate, ScheduleDue, nil}},
		{[]edit{isDueNow, period(5)}, Decision{Rotate, ScheduleDue, nil}},
		{[]edit{isDueNow, period(0)}, Decision{Keep, NoChange, nil}},
		{[]edit{period(12), applied}, Decision{Keep, NoChange, nil}},
		{[]edit{isDueNow, period(21)}, Decision{DecideAtApply, ScheduleNeedsClock, nil}},
		{[]edit{isDueNow, period(21), applied}, Decision{Keep, NoChange, nil}},
		{[]edit{period(5)}, Decision{DecideAtApply, ScheduleNeedsClock, nil}},
		{[]edit{period(5), applied}, Decision{Rotate, ScheduleDue, nil}},

		{[]edit{superseded(day), inOverlap}, Decision{Rotate, RotatedElsewhere, cuts}},
		{[]edit{superseded(day), newTrigger}, Decision{Rotate, RotatedOrKilled, nil}},
		{[]edit{superseded(11 * day)}, Decision{Rotate, RotatedOrKilled, nil}},
		{[]edit{superseded(day), applied, rotatedSince}, Decision{Refuse, RotatedSincePlan, nil}},
		{[]edit{newTrigger, unanswered, superseded(time.Hour), inOverlap}, Decision{FetchLost, ReplyLost, nil}},
		{[]edit{newTrigger, unanswered, superseded(time.Hour), sameTrigger}, Decision{FetchLost, ReplyLost, nil}},
		{[]edit{newTrigger, unanswered, superseded(time.Hour), thirdTrigger, inOverlap}, Decision{Rotate, RotatedOrKilled, cuts}},
		{[]edit{newTrigger, unanswered, superseded(5 * day), sameTrigger, inOverlap}, Decision{Rotate, RotatedElsewhere, cuts}},
		{[]edit{newTrigger, unanswered, supersededUnseen}, Decision{FetchLost, ReplyLost, nil}},
		{[]edit{newTrigger, unanswered, supersededUnseen, thirdTrigger}, Decision{Rotate, RotatedOrKilled, cuts}},

		{[]edit{zeroOverlap, inOverlap}, Decision{Revoke, OverlapSetToZero, revokes}},
		{[]edit{zeroOverlap}, Decision{Revoke, OverlapSetToZero, nil}},
		{[]edit{zeroOverlap, applied, rotatedSince}, Decision{Refuse, RotatedSincePlan, nil}},

		{[]edit{unknownOverlap, inOverlap}, Decision{DecideAtApply, UnknownOverlap, revokes}},
		{[]edit{unknownTrigger, inOverlap}, Decision{DecideAtApply, UnknownInput, cuts}},
		{[]edit{unknownPeriod}, Decision{DecideAtApply, ScheduleNeedsClock, nil}},
		{[]edit{unknownWebhook, inOverlap}, Decision{DecideAtApply, UnknownWebhook, nil}},
		{[]edit{unknownWebhook, inOverlap, newTrigger}, Decision{DecideAtApply, InputChanged, cuts}},
	} {
		s := newSituation(c.when...)
		assert.Equal(t, c.want, Decide(s.Config, s.state, s.report), "row %d", row)
	}
}
