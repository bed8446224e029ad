package rotation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestObserve(t *testing.T) {
	times := func(rotation, overlapEnd time.Duration) Report {
		report := Report{HasTimes: true, SecretSince: rotatedAt.Add(rotation)}
		if overlapEnd > 0 {
			report.OverlapEnd = rotatedAt.Add(overlapEnd)
		}
		return report
	}
	for name, c := range map[string]struct {
		report      Report
		unanswered  bool
		age         time.Duration
		status      Status
		hasPrevious bool
	}{
		"in the overlap":         {times(0, day), false, 0, Current, true},
		"in whole seconds":       {times(wholeSecond, day+wholeSecond), false, 0, Current, true},
		"revoked elsewhere":      {times(0, 0), false, 0, Current, false},
		"rotated elsewhere":      {times(time.Millisecond, day), false, 0, Superseded, false},
		"rounded up to a second": {times(-wholeSecond, day-wholeSecond), false, 0, Current, true},
		"in whole seconds, later than rounding explains": {times(2*time.Second+wholeSecond, day), false, 0, Superseded, false},
		"unanswered without effect":                      {times(0, day), true, 0, Current, true},
		"no fields":                                      {Report{}, false, day - 1, Current, true},
		"no fields, overlap run out":                     {Report{}, false, day, Current, false},
		"no fields, nearly due":                          {Report{}, false, 10*day - time.Hour - 1, Current, false},
		"no fields, due":                                 {Report{}, false, 10*day - time.Hour, Due, false},
		"no fields, reply never came":                    {Report{}, true, 0, Superseded, false},
	} {
		s := newSituation(inOverlap)
		if c.unanswered {
			unanswered(&s)
		}
		c.report.Now = rotatedAt.Add(c.age)
		got := Observe(s.state, c.report)
		assert.Equal(t, c.status, got.Status, name)
		assert.Equal(t, c.hasPrevious, got.HasPrevious, name)
		assert.Equal(t, rotatedAt, got.RotatedAt, name)
	}
}

func TestAnImportFollowsSursaUntilItHasASecret(t *testing.T) {
	state := Import(Report{HasTimes: true, SecretSince: rotatedAt})
	state = Observe(state, Report{HasTimes: true, SecretSince: at(day), OverlapEnd: at(2 * day)})
	assert.Equal(t, State{Status: Imported, RotatedAt: at(day), OverlapEnd: at(2 * day)}, state)
	assert.True(t, Import(Report{SecretSince: rotatedAt}).Notes.OverlapUnknown)
}

func TestWhichReadsShowOurLastWrite(t *testing.T) {
	for name, c := range map[string]struct {
		when   []edit
		report Report
		want   bool
	}{
		"our rotation":                {nil, Report{HasTimes: true, SecretSince: rotatedAt}, true},
		"the one before":              {nil, Report{HasTimes: true, SecretSince: at(-day)}, false},
		"a later one":                 {[]edit{unanswered}, Report{HasTimes: true, SecretSince: at(day)}, true},
		"the overlap that we revoked": {nil, Report{HasTimes: true, SecretSince: rotatedAt, OverlapEnd: at(day)}, false},
		"nothing of a failed attempt": {[]edit{unanswered}, Report{HasTimes: true, SecretSince: rotatedAt}, false},
		"no times to wait for":        {[]edit{unanswered}, Report{}, true},
	} {
		assert.Equal(t, c.want, c.report.Shows(newSituation(c.when...).state), name)
	}
}

func TestNextRotation(t *testing.T) {
	assert.Equal(t, at(day), NextRotation(rotatedAt, day))
	assert.Zero(t, NextRotation(rotatedAt, 0))
}
