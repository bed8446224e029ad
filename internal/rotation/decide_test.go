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
		"nothing changed": {[]edit{}, decided(Keep, NoChange, nil)},
		"the deadline passes between plan and apply":                       {[]edit{applied}, decided(Keep, NoChange, nil)},
		"a rotation elsewhere stops no apply that leaves the secret alone": {[]edit{applied, rotatedSince}, decided(Keep, NoChange, nil)},
		"a given secret is ignored after a rotation":                       {[]edit{secretGiven}, decided(Keep, NoChange, nil)},

		"nobody holds a new webhook's secret":                     {[]edit{created, newWebhook, zeroOverlap}, decided(Rotate, NewWebhook, nil)},
		"creating rotates although a secret is given":             {[]edit{created, reported, secretGiven}, decided(Rotate, FirstRotation, nil)},
		"a first rotation without times may cut an overlap":       {[]edit{created}, decided(Rotate, FirstRotation, cuts)},
		"a first rotation finds what its plan saw":                {[]edit{created, applied, liveWebhook, expecting(0)}, decided(Rotate, FirstRotation, nil)},
		"a first rotation finds another secret than its plan saw": {[]edit{created, applied, liveWebhook, expecting(-time.Hour)}, decided(Refuse, RotatedSincePlan, nil)},
		"a first rotation of an unknown webhook":                  {[]edit{created, unknownWebhook}, decided(Rotate, UnknownWebhook, nil)},
		"a first rotation of a missing webhook":                   {[]edit{created, func(s *situation) { s.report.IsMissing = true }}, decided(Rotate, MissingWebhook, nil)},
		"another webhook's overlap is not ours":                   {[]edit{inOverlap, otherWebhook, reported}, decided(Rotate, FirstRotation, nil)},

		"an import with its secret only adopts":               {[]edit{imported, secretGiven, newTrigger, zeroOverlap, inOverlap, applied}, decided(Adopt, SecretGiven, trusts)},
		"an import is rotated over before it adopts":          {[]edit{imported, secretGiven, applied, rotatedSince}, decided(Refuse, RotatedSincePlan, nil)},
		"the given secret is known to be superseded":          {[]edit{imported, secretGiven, func(s *situation) { s.IsExistingSecretSuperseded = true }}, decided(Refuse, GivenSuperseded, nil)},
		"an import of the wrong webhook":                      {[]edit{imported, secretGiven, otherWebhook}, decided(Refuse, OtherWebhookNamed, nil)},
		"an import whose secret is not known yet":             {[]edit{imported, unknownSecret}, decided(DecideAtApply, SecretNotGiven, trusts)},
		"an import without a secret":                          {[]edit{imported, inOverlap}, decided(Rotate, SecretNotGiven, cuts)},
		"the adopted secret is given again":                   {[]edit{adoptedThat, secretGiven}, decided(Keep, NoChange, nil)},
		"the adopted secret is no longer given":               {[]edit{adoptedThat}, decided(Keep, NoChange, nil)},
		"another secret corrects the adopted one":             {[]edit{adoptedAnother, secretGiven, isDueNow}, decided(Adopt, SecretGiven, trusts)},
		"another secret follows a rotation elsewhere":         {[]edit{adoptedAnother, secretGiven, superseded(day)}, decided(Adopt, SecretGiven, trusts)},
		"but not one that a killed apply may have made":       {[]edit{adoptedAnother, secretGiven, superseded(11 * day)}, decided(Rotate, RotatedOrKilled, nil)},
		"a secret that was rotated away is not adopted again": {[]edit{adoptedAnother, secretGiven, func(s *situation) { s.state.Notes.AdoptedBefore = "given" }}, decided(Keep, NoChange, nil)},
		"a killed apply's schedule is lengthened":             {[]edit{superseded(11 * day), period(90)}, decided(Rotate, RotatedOrKilled, nil)},
		"the same secret follows no rotation elsewhere":       {[]edit{adoptedThat, secretGiven, superseded(day)}, decided(Rotate, RotatedElsewhere, nil)},
		"a new trigger goes before a correction":              {[]edit{adoptedAnother, secretGiven, newTrigger}, decided(Rotate, InputChanged, nil)},
		"a correction revokes too, if that is asked for":      {[]edit{adoptedAnother, secretGiven, zeroOverlap, inOverlap}, revoking(Adopt, SecretGiven, []Hazard{Revokes, TrustsSecret})},
		"an unknown secret may be a correction":               {[]edit{adoptedThat, unknownSecret}, decided(DecideAtApply, UnknownInput, trusts)},
		"or a rotation over someone else's":                   {[]edit{adoptedThat, unknownSecret, superseded(day)}, decided(DecideAtApply, RotatedElsewhere, trusts)},

		"a new trigger":                                {[]edit{newTrigger}, decided(Rotate, InputChanged, nil)},
		"a new recipient during an overlap":            {[]edit{newRecipient, inOverlap}, decided(Rotate, InputChanged, cuts)},
		"an overlap that nobody uses":                  {[]edit{newTrigger, inOverlap, previousUnused}, decided(Rotate, InputChanged, nil)},
		"without times there may always be an overlap": {[]edit{newTrigger, withoutTimes}, decided(Rotate, InputChanged, cuts)},
		"a new trigger with no overlap":                {[]edit{newTrigger, zeroOverlap}, decided(Rotate, InputChanged, none)},
		"someone rotates between plan and apply":       {[]edit{newTrigger, applied, rotatedSince}, decided(Refuse, RotatedSincePlan, nil)},

		"due":                              {[]edit{isDueNow}, decided(Rotate, ScheduleDue, nil)},
		"due, and a shorter period":        {[]edit{isDueNow, period(5)}, decided(Rotate, ScheduleDue, nil)},
		"due, but the schedule is removed": {[]edit{isDueNow, period(0)}, decided(Keep, NoChange, nil)},
		"a longer period waits for the next refresh": {[]edit{period(12), applied}, decided(Keep, NoChange, nil)},
		"due, and a longer period, in the plan":      {[]edit{isDueNow, period(21)}, decided(DecideAtApply, ScheduleNeedsClock, nil)},
		"due, and a longer period, in the apply":     {[]edit{isDueNow, period(21), applied}, decided(Keep, NoChange, nil)},
		"a shorter period, in the plan":              {[]edit{period(5)}, decided(DecideAtApply, ScheduleNeedsClock, nil)},
		"a shorter period, in the apply":             {[]edit{period(5), applied}, decided(Rotate, ScheduleDue, nil)},

		"rotated elsewhere": {[]edit{superseded(day), inOverlap}, decided(Rotate, RotatedElsewhere, cuts)},
		"superseded beside a new trigger, as after a kill":     {[]edit{superseded(day), newTrigger}, decided(Rotate, RotatedOrKilled, nil)},
		"superseded when it was due, as after a kill":          {[]edit{superseded(11 * day)}, decided(Rotate, RotatedOrKilled, nil)},
		"superseded once more since the plan":                  {[]edit{superseded(day), applied, rotatedSince}, decided(Refuse, RotatedSincePlan, nil)},
		"a lost reply":                                         {[]edit{newTrigger, unanswered, superseded(time.Hour), inOverlap}, decided(FetchLost, ReplyLost, nil)},
		"a lost reply whose trigger is taken back":             {[]edit{newTrigger, unanswered, superseded(time.Hour), sameTrigger}, decided(FetchLost, ReplyLost, nil)},
		"a lost reply, and then another trigger":               {[]edit{newTrigger, unanswered, superseded(time.Hour), thirdTrigger, inOverlap}, decided(Rotate, RotatedOrKilled, cuts)},
		"a rotation seconds after the attempt may be anyone's": {[]edit{newTrigger, unanswered, superseded(time.Hour + 5*time.Second), inOverlap}, decided(Rotate, RotatedOrKilled, cuts)},
		"an old failure explains no later rotation":            {[]edit{newTrigger, unanswered, superseded(5 * day), sameTrigger, inOverlap}, decided(Rotate, RotatedElsewhere, cuts)},
		"a lost reply without times":                           {[]edit{withoutTimes, newTrigger, unanswered, supersededUnseen}, decided(FetchLost, ReplyLost, nil)},
		"a lost reply without times, and then another trigger": {[]edit{withoutTimes, newTrigger, unanswered, supersededUnseen, thirdTrigger}, decided(Rotate, RotatedOrKilled, cuts)},

		"the overlap changes to zero":                {[]edit{zeroOverlap, inOverlap}, revoking(Revoke, OverlapSetToZero, revokes)},
		"it revokes although state shows no overlap": {[]edit{zeroOverlap}, revoking(Revoke, OverlapSetToZero, nil)},
		"but not after a rotation elsewhere":         {[]edit{zeroOverlap, applied, rotatedSince}, decided(Refuse, RotatedSincePlan, nil)},
		"a revocation that failed is tried again":    {[]edit{zeroOverlap, inOverlap, revocationPending}, revoking(Revoke, OverlapSetToZero, revokes)},
		"unless an overlap is wanted by now":         {[]edit{inOverlap, revocationPending}, decided(Keep, NoChange, nil)},

		"an unknown overlap may revoke":           {[]edit{unknownOverlap, inOverlap}, decided(DecideAtApply, UnknownOverlap, revokes)},
		"an unknown trigger may rotate":           {[]edit{unknownTrigger, inOverlap}, decided(DecideAtApply, UnknownInput, cuts)},
		"an unknown period may be due":            {[]edit{unknownPeriod}, decided(DecideAtApply, ScheduleNeedsClock, nil)},
		"an unknown webhook may be any":           {[]edit{unknownWebhook, inOverlap}, decided(DecideAtApply, UnknownWebhook, anyWebhook)},
		"an unknown webhook beside a new trigger": {[]edit{unknownWebhook, inOverlap, newTrigger}, decided(DecideAtApply, InputChanged, []Hazard{CutsOverlap, AnyWebhook})},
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

func decided(step Step, reason Reason, hazards []Hazard) Decision {
	return Decision{Step: step, Reason: reason, Hazards: hazards}
}

func revoking(step Step, reason Reason, hazards []Hazard) Decision {
	return Decision{Step: step, Reason: reason, Hazards: hazards, Revokes: true}
}

func TestDecideRevocation(t *testing.T) {
	at := time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	later := at.Add(time.Hour)
	for name, c := range map[string]struct {
		report Report
		want   Reason
	}{
		"its own rotation is the latest": {Report{Now: later, WasRotated: true, SecretSince: at}, RevocationAsked},
		"a later rotation":               {Report{Now: later, WasRotated: true, SecretSince: at.Add(2 * time.Second)}, RotatedLater},
		"a registration is no rotation":  {Report{Now: later, SecretSince: at.Add(time.Minute)}, RevocationAsked},
		"a time in the future":           {Report{Now: at.Add(-time.Minute)}, RotationInFuture},
	} {
		decision := DecideRevocation(at, c.report)
		assert.Equal(t, c.want, decision.Reason, name)
		assert.Equal(t, c.want == RevocationAsked, decision.Revokes, name)
	}
}

func TestAnImportWithoutALostSecretDoesNotWaitForItsTriggers(t *testing.T) {
	config := Config{WebhookID: Input[string]{Value: "1"}, Triggers: Input[map[string]string]{Unknown: true}, OverlapHours: Input[int64]{Value: 24}}
	assert.Equal(t, Rotate, Decide(config, State{WebhookID: "1", Status: Imported}, Report{}).Step)
}

func TestAFirstKeySavesAnOverlapOnlyIfOneIsOpenAndASecretIsLost(t *testing.T) {
	at := time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	config := Config{WebhookID: Input[string]{Value: "1"}, Triggers: Input[map[string]string]{Value: map[string]string{"n": "2"}}}
	killed := State{WebhookID: "1", Status: Superseded, Notes: Notes{LastLater: at}}
	open := Report{HasTimes: true, OverlapEnd: at.Add(time.Hour)}
	assert.True(t, killed.firstKeyMaySaveOverlap(config, open))
	assert.False(t, killed.firstKeyMaySaveOverlap(config, Report{HasTimes: true}))
	assert.False(t, State{WebhookID: "1", Status: Current}.firstKeyMaySaveOverlap(config, open))
}
