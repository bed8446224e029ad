package rotation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestDecide(t *testing.T) {
	cuts, none, revokes, anyWebhook := []Hazard{CutsOverlap}, []Hazard{NoOverlap}, []Hazard{Revokes}, []Hazard{AnyWebhook}
	trusts := []Hazard{TrustsSecret}
	for name, c := range map[string]struct {
		when []edit
		want Decision
	}{
		"nothing changed": {[]edit{}, Decision{Keep, NoChange, nil}},
		"the deadline passes between plan and apply":                       {[]edit{applied}, Decision{Keep, NoChange, nil}},
		"a rotation elsewhere stops no apply that leaves the secret alone": {[]edit{applied, rotatedSince}, Decision{Keep, NoChange, nil}},
		"a given secret is ignored after a rotation":                       {[]edit{secretGiven}, Decision{Keep, NoChange, nil}},

		"nobody holds a new webhook's secret":                     {[]edit{created, newWebhook, zeroOverlap}, Decision{Rotate, NewWebhook, nil}},
		"creating rotates although a secret is given":             {[]edit{created, reported, secretGiven}, Decision{Rotate, FirstRotation, nil}},
		"a first rotation without times may cut an overlap":       {[]edit{created}, Decision{Rotate, FirstRotation, cuts}},
		"a first rotation finds what its plan saw":                {[]edit{created, applied, liveWebhook, expecting(0)}, Decision{Rotate, FirstRotation, nil}},
		"a first rotation finds another secret than its plan saw": {[]edit{created, applied, liveWebhook, expecting(-time.Hour)}, Decision{Refuse, RotatedSincePlan, nil}},
		"a first rotation of an unknown webhook":                  {[]edit{created, unknownWebhook}, Decision{Rotate, UnknownWebhook, nil}},
		"a first rotation of a missing webhook":                   {[]edit{created, func(s *situation) { s.report.IsMissing = true }}, Decision{Rotate, MissingWebhook, nil}},
		"another webhook's overlap is not ours":                   {[]edit{inOverlap, otherWebhook, reported}, Decision{Rotate, FirstRotation, nil}},

		"an import with its secret only adopts":               {[]edit{imported, secretGiven, newTrigger, zeroOverlap, inOverlap, applied}, Decision{Adopt, SecretGiven, trusts}},
		"an import is rotated over before it adopts":          {[]edit{imported, secretGiven, applied, rotatedSince}, Decision{Refuse, RotatedSincePlan, nil}},
		"an import of the wrong webhook":                      {[]edit{imported, secretGiven, otherWebhook}, Decision{Refuse, OtherWebhookNamed, nil}},
		"an import whose secret is not known yet":             {[]edit{imported, unknownSecret}, Decision{DecideAtApply, SecretNotGiven, trusts}},
		"an import without a secret":                          {[]edit{imported, inOverlap}, Decision{Rotate, SecretNotGiven, cuts}},
		"the adopted secret is given again":                   {[]edit{adoptedThat, secretGiven}, Decision{Keep, NoChange, nil}},
		"the adopted secret is no longer given":               {[]edit{adoptedThat}, Decision{Keep, NoChange, nil}},
		"another secret corrects the adopted one":             {[]edit{adoptedAnother, secretGiven, isDueNow}, Decision{Adopt, SecretGiven, trusts}},
		"another secret follows a rotation elsewhere":         {[]edit{adoptedAnother, secretGiven, superseded(day)}, Decision{Adopt, SecretGiven, trusts}},
		"but not one that a killed apply may have made":       {[]edit{adoptedAnother, secretGiven, superseded(11 * day)}, Decision{Rotate, RotatedOrKilled, nil}},
		"a secret that was rotated away is not adopted again": {[]edit{adoptedAnother, secretGiven, func(s *situation) { s.state.Notes.AdoptedBefore = "given" }}, Decision{Keep, NoChange, nil}},
		"a killed apply's schedule is lengthened":             {[]edit{superseded(11 * day), period(90)}, Decision{Rotate, RotatedOrKilled, nil}},
		"the same secret follows no rotation elsewhere":       {[]edit{adoptedThat, secretGiven, superseded(day)}, Decision{Rotate, RotatedElsewhere, nil}},
		"a new trigger goes before a correction":              {[]edit{adoptedAnother, secretGiven, newTrigger}, Decision{Rotate, InputChanged, nil}},
		"a correction revokes too, if that is asked for":      {[]edit{adoptedAnother, secretGiven, zeroOverlap, inOverlap}, Decision{Adopt, OverlapSetToZero, []Hazard{Revokes, TrustsSecret}}},
		"an unknown secret may be a correction":               {[]edit{adoptedThat, unknownSecret}, Decision{DecideAtApply, UnknownInput, trusts}},
		"or a rotation over someone else's":                   {[]edit{adoptedThat, unknownSecret, superseded(day)}, Decision{DecideAtApply, RotatedElsewhere, trusts}},

		"a new trigger":                                {[]edit{newTrigger}, Decision{Rotate, InputChanged, nil}},
		"a new recipient during an overlap":            {[]edit{newRecipient, inOverlap}, Decision{Rotate, InputChanged, cuts}},
		"an overlap that nobody uses":                  {[]edit{newTrigger, inOverlap, previousUnused}, Decision{Rotate, InputChanged, nil}},
		"without times there may always be an overlap": {[]edit{newTrigger, withoutTimes}, Decision{Rotate, InputChanged, cuts}},
		"a new trigger with no overlap":                {[]edit{newTrigger, zeroOverlap}, Decision{Rotate, InputChanged, none}},
		"someone rotates between plan and apply":       {[]edit{newTrigger, applied, rotatedSince}, Decision{Refuse, RotatedSincePlan, nil}},

		"due":                              {[]edit{isDueNow}, Decision{Rotate, ScheduleDue, nil}},
		"due, and a shorter period":        {[]edit{isDueNow, period(5)}, Decision{Rotate, ScheduleDue, nil}},
		"due, but the schedule is removed": {[]edit{isDueNow, period(0)}, Decision{Keep, NoChange, nil}},
		"a longer period waits for the next refresh": {[]edit{period(12), applied}, Decision{Keep, NoChange, nil}},
		"due, and a longer period, in the plan":      {[]edit{isDueNow, period(21)}, Decision{DecideAtApply, ScheduleNeedsClock, nil}},
		"due, and a longer period, in the apply":     {[]edit{isDueNow, period(21), applied}, Decision{Keep, NoChange, nil}},
		"a shorter period, in the plan":              {[]edit{period(5)}, Decision{DecideAtApply, ScheduleNeedsClock, nil}},
		"a shorter period, in the apply":             {[]edit{period(5), applied}, Decision{Rotate, ScheduleDue, nil}},

		"rotated elsewhere": {[]edit{superseded(day), inOverlap}, Decision{Rotate, RotatedElsewhere, cuts}},
		"superseded beside a new trigger, as after a kill":     {[]edit{superseded(day), newTrigger}, Decision{Rotate, RotatedOrKilled, nil}},
		"superseded when it was due, as after a kill":          {[]edit{superseded(11 * day)}, Decision{Rotate, RotatedOrKilled, nil}},
		"superseded once more since the plan":                  {[]edit{superseded(day), applied, rotatedSince}, Decision{Refuse, RotatedSincePlan, nil}},
		"a lost reply":                                         {[]edit{newTrigger, unanswered, superseded(time.Hour), inOverlap}, Decision{FetchLost, ReplyLost, nil}},
		"a lost reply whose trigger is taken back":             {[]edit{newTrigger, unanswered, superseded(time.Hour), sameTrigger}, Decision{FetchLost, ReplyLost, nil}},
		"a lost reply, and then another trigger":               {[]edit{newTrigger, unanswered, superseded(time.Hour), thirdTrigger, inOverlap}, Decision{Rotate, RotatedOrKilled, cuts}},
		"a rotation seconds after the attempt may be anyone's": {[]edit{newTrigger, unanswered, superseded(time.Hour + 5*time.Second), inOverlap}, Decision{Rotate, RotatedOrKilled, cuts}},
		"an old failure explains no later rotation":            {[]edit{newTrigger, unanswered, superseded(5 * day), sameTrigger, inOverlap}, Decision{Rotate, RotatedElsewhere, cuts}},
		"a lost reply without times":                           {[]edit{withoutTimes, newTrigger, unanswered, supersededUnseen}, Decision{FetchLost, ReplyLost, nil}},
		"a lost reply without times, and then another trigger": {[]edit{withoutTimes, newTrigger, unanswered, supersededUnseen, thirdTrigger}, Decision{Rotate, RotatedOrKilled, cuts}},

		"the overlap changes to zero":                {[]edit{zeroOverlap, inOverlap}, Decision{Revoke, OverlapSetToZero, revokes}},
		"it revokes although state shows no overlap": {[]edit{zeroOverlap}, Decision{Revoke, OverlapSetToZero, nil}},
		"but not after a rotation elsewhere":         {[]edit{zeroOverlap, applied, rotatedSince}, Decision{Refuse, RotatedSincePlan, nil}},
		"a revocation that failed is tried again":    {[]edit{zeroOverlap, inOverlap, revocationPending}, Decision{Revoke, OverlapSetToZero, revokes}},
		"unless an overlap is wanted by now":         {[]edit{inOverlap, revocationPending}, Decision{Keep, NoChange, nil}},

		"an unknown overlap may revoke":           {[]edit{unknownOverlap, inOverlap}, Decision{DecideAtApply, UnknownOverlap, revokes}},
		"an unknown trigger may rotate":           {[]edit{unknownTrigger, inOverlap}, Decision{DecideAtApply, UnknownInput, cuts}},
		"an unknown period may be due":            {[]edit{unknownPeriod}, Decision{DecideAtApply, ScheduleNeedsClock, nil}},
		"an unknown webhook may be any":           {[]edit{unknownWebhook, inOverlap}, Decision{DecideAtApply, UnknownWebhook, anyWebhook}},
		"an unknown webhook beside a new trigger": {[]edit{unknownWebhook, inOverlap, newTrigger}, Decision{DecideAtApply, InputChanged, []Hazard{CutsOverlap, AnyWebhook}}},
	} {
		s := newSituation(c.when...)
		assert.Equal(t, c.want, Decide(s.Config, s.state, s.report), name)
	}
}

func TestOnlyADecisionThatMayChangeTheSecretLeavesItUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		when []edit
		want bool
	}{
		"nothing changed":    {nil, false},
		"a new trigger":      {[]edit{newTrigger}, true},
		"an unknown trigger": {[]edit{unknownTrigger}, true},
		"an unknown overlap": {[]edit{unknownOverlap}, false},
	} {
		s := newSituation(c.when...)
		assert.Equal(t, c.want, Decide(s.Config, s.state, s.report).MayChangeSecret(), name)
	}
}

func TestStepsThatNeedNoNewSecret(t *testing.T) {
	kept := func(s situation) State { return s.state.Kept(s.Config) }
	revoked := func(s situation) State { return s.state.Revoked().Kept(s.Config) }
	adopted := func(s situation) State { return s.state.Adopted(s.Config, at(20*day)) }
	for name, c := range map[string]struct {
		when []edit
		step func(situation) State
		want []edit
	}{
		"keeping takes over the new period":      {[]edit{isDueNow, inOverlap, period(30)}, kept, []edit{inOverlap, func(s *situation) { s.state.Period = 30 * day }}},
		"revoking ends the overlap":              {[]edit{inOverlap, revocationPending}, revoked, nil},
		"an adopted secret is as old as Sursa's": {[]edit{imported, secretGiven}, adopted, []edit{adoptedThat, isDueNow, versionAt(0)}},
		"a correction dates from the rotation that it follows": {
			[]edit{adoptedAnother, secretGiven, superseded(15 * day)}, adopted,
			[]edit{adoptedThat, versionAt(15 * day), func(s *situation) { s.state.RotatedAt, s.state.Notes.AdoptedBefore = at(15*day), "another" }},
		},
	} {
		assert.Equal(t, newSituation(c.want...).state, c.step(newSituation(c.when...)), name)
	}
}

func versionAt(after time.Duration) edit {
	return func(s *situation) { s.state.Version = int64(at(after).Sub(versionEpoch).Seconds()) }
}
