package rotation

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestObserve(t *testing.T) {
	times := func(rotation, overlapEnd time.Duration) Report {
		report := Report{HasTimes: true, SecretSince: rotatedAt.Add(rotation)}
		if overlapEnd > 0 {
			report.OverlapEnd = rotatedAt.Add(overlapEnd)
		}
		return report
	}
	const wholeSecond = -500 * time.Millisecond
	for name, c := range map[string]struct {
		report      Report
		unanswered  bool
		age         time.Duration
		status      Status
		hasPrevious bool
	}{
		"in the overlap":              {times(0, day), false, 0, Current, true},
		"in whole seconds":            {times(wholeSecond, day+wholeSecond), false, 0, Current, true},
		"revoked elsewhere":           {times(0, 0), false, 0, Current, false},
		"rotated elsewhere":           {times(time.Millisecond, day), false, 0, Superseded, false},
		"a whole second later":        {times(time.Second+wholeSecond, day), false, 0, Superseded, false},
		"unanswered without effect":   {times(0, day), true, 0, Current, true},
		"no fields":                   {Report{}, false, day - 1, Current, true},
		"no fields, overlap run out":  {Report{}, false, day, Current, false},
		"no fields, nearly due":       {Report{}, false, 10*day - time.Hour - 1, Current, false},
		"no fields, due":              {Report{}, false, 10*day - time.Hour, Due, false},
		"no fields, reply never came": {Report{}, true, 0, Superseded, false},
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

func TestKeysFollowFromWhatIsSaved(t *testing.T) {
	keys := func(secret string, edits ...edit) []string {
		s := newSituation(edits...)
		return Keys(s.Config, s.state, secret, "random")
	}
	first := keys("whsec_a", newTrigger)
	require.Len(t, first, 3)
	require.NoError(t, uuid.Validate(first[0]))
	assert.Equal(t, first, keys("whsec_a", newTrigger, superseded(day), zeroOverlap, period(5)))
	for _, other := range [][]string{keys("whsec_b", newTrigger), keys("whsec_a", thirdTrigger), keys("whsec_a", newTrigger, newRecipient)} {
		assert.NotContains(t, first, other[0])
	}
	assert.Equal(t, "key", keys("whsec_a", newTrigger, unanswered)[0])
	assert.NotContains(t, keys("whsec_a", newTrigger, unanswered, thirdTrigger), "key")
	assert.Equal(t, []string{"random"}, keys("", created))
	assert.Equal(t, []string{"random"}, keys("whsec_a", unanswered, otherWebhook))
}
