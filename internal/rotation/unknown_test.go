package rotation

import (
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// choices are the named ways in which one thing can be.
type choices map[string][]edit

// combinations yields one choice from each, with their names.
func combinations(all ...choices) iter.Seq2[string, []edit] {
	return func(yield func(string, []edit) bool) {
		if len(all) == 0 {
			yield("", nil)
			return
		}
		for earlierNames, earlier := range combinations(all[:len(all)-1]...) {
			for name, edits := range all[len(all)-1] {
				if !yield(strings.TrimPrefix(earlierNames+"; "+name, "; "), slices.Concat(earlier, edits)) {
					return
				}
			}
		}
	}
}

// An apply plans again with every input known, and Terraform stops it if that changes what the first plan showed.
// And whatever the apply then does, the first plan must have warned of it.
func TestAPlanWithUnknownInputsAllowsForEveryValue(t *testing.T) {
	situations := combinations(
		choices{"rotated": nil, "adopted": {adoptedThat}, "adopted another": {adoptedAnother}},
		choices{"no overlap": nil, "in an overlap": {inOverlap}, "a revocation pending": {inOverlap, revocationPending}},
		choices{
			"current": nil, "due": {isDueNow}, "imported": {imported},
			"superseded early": {superseded(day)}, "superseded at 6 days": {superseded(6 * day)}, "superseded when due": {superseded(11 * day)},
			"a lost reply":                 {newTrigger, unanswered, superseded(time.Hour)},
			"a lost reply without times":   {withoutTimes, newTrigger, unanswered, supersededUnseen},
			"a lost reply after an import": {imported, newTrigger, unanswered, func(s *situation) { s.state.RotatedAt = at(time.Hour) }},
		},
		choices{"the same trigger": {sameTrigger}, "a new trigger": {newTrigger}, "a third trigger": {thirdTrigger}},
		choices{"the same recipients": nil, "a new recipient": {newRecipient}},
		choices{"the same period": nil, "no period": {period(0)}, "a shorter period": {period(5)}, "a longer period": {period(90)}},
		choices{"overlap_hours 24": nil, "overlap_hours 0": {zeroOverlap}},
		choices{"no secret given": nil, "a secret given": {secretGiven}},
	)
	unknowns := map[string]edit{
		"webhook_id": unknownWebhook, "triggers": unknownTrigger, "age_recipients": unknownRecipient,
		"rotate_after": unknownPeriod, "overlap_hours": unknownOverlap, "existing_secret_wo": unknownSecret,
	}
	for name, edits := range situations {
		known := newSituation(edits...)
		replanned := Decide(known.Config, known.state, Report{})
		applied := Decide(known.Config, known.state, Report{Now: at(20 * day)})
		for unknownName, hide := range unknowns {
			hidden := known
			hide(&hidden)
			planned := Decide(hidden.Config, hidden.state, Report{})
			for _, later := range []Decision{replanned, applied} {
				require.True(t, allowsFor(planned, later), "%s: with %s unknown the plan says %v, and the apply %v", name, unknownName, planned, later)
			}
		}
	}
}

// warnedOf are the reasons for a rotation that the configuration does not ask for.
var warnedOf = []Reason{FirstRotation, SecretNotGiven, RotatedElsewhere, RotatedOrKilled, ReplyLost}

func allowsFor(planned, later Decision) bool {
	for _, hazard := range later.Hazards {
		if !slices.Contains(planned.Hazards, hazard) {
			return false
		}
	}
	switch {
	case slices.Contains(warnedOf, later.Reason) && !slices.Contains(warnedOf, planned.Reason):
		return false
	case planned.MayChangeSecret():
		return true
	case planned.Step == DecideAtApply:
		return later.Step == Keep || later.Step == Revoke
	}
	return later.Step == planned.Step && later.Revokes == planned.Revokes
}
