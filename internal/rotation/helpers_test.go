package rotation

import (
	"time"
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

func created(s *situation)          { s.state = State{} }
func imported(s *situation)         { s.state.Status = Imported }
func isDueNow(s *situation)         { s.state.Status = Due }
func inOverlap(s *situation)        { s.state.OverlapEnd, s.state.HasPrevious = rotatedAt.Add(day), true }
func previousUnused(s *situation)   { s.state.Notes.PreviousUnused = true }
func newTrigger(s *situation)       { s.Triggers.Value = map[string]string{"n": "2"} }
func thirdTrigger(s *situation)     { s.Triggers.Value = map[string]string{"n": "3"} }
func sameTrigger(s *situation)      { s.Triggers.Value = s.state.Triggers }
func newRecipient(s *situation)     { s.Recipients.Value = []string{"age1"} }
func otherWebhook(s *situation)     { s.WebhookID.Value = "2" }
func zeroOverlap(s *situation)      { s.OverlapHours.Value = 0 }
func secretGiven(s *situation)      { s.ExistingSecret.Value = "given" }
func unknownSecret(s *situation)    { s.ExistingSecret = Input[string]{Unknown: true} }
func unknownWebhook(s *situation)   { s.WebhookID = Input[string]{Unknown: true} }
func unknownTrigger(s *situation)   { s.Triggers = Input[map[string]string]{Unknown: true} }
func unknownRecipient(s *situation) { s.Recipients = Input[[]string]{Unknown: true} }
func unknownPeriod(s *situation)    { s.Period = Input[time.Duration]{Unknown: true} }
func unknownOverlap(s *situation)   { s.OverlapHours = Input[int64]{Unknown: true} }
func newWebhook(s *situation)       { s.report.IsNew = true }
func reported(s *situation)         { s.report.HasTimes, s.report.SecretSince = true, s.state.LatestKnown() }
func rotatedSince(s *situation)     { s.report.SecretSince = s.state.LatestKnown().Add(time.Second) }

func liveWebhook(s *situation)       { s.report.SecretSince = rotatedAt }
func adoptedThat(s *situation)       { s.state.Notes.Adopted = "given" }
func adoptedAnother(s *situation)    { s.state.Notes.Adopted = "another" }
func revocationPending(s *situation) { s.state.OverlapHours, s.state.Notes.RevocationPending = 0, true }
func withoutTimes(s *situation) {
	s.report, s.state.Notes.OverlapUnknown = Report{Now: s.report.Now}, true
}

func overlapHours(count int64) edit { return func(s *situation) { s.OverlapHours.Value = count } }

func expecting(after time.Duration) edit {
	return func(s *situation) { s.ExpectedSince = s.report.SecretSince.Add(after) }
}

func at(after time.Duration) time.Time { return rotatedAt.Add(after) }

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

// unanswered is an attempt with the key "lost" for the present configuration, an hour after the rotation.
func unanswered(s *situation) {
	s.state = s.state.failed(s.Config, Request{"lost", s.OverlapHours.Value}, Result{SentAt: at(time.Hour - time.Second), EffectBy: at(time.Hour), EndedAt: at(time.Hour)})
}
