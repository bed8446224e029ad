package rotation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// now is when the runs below take place: an hour after the unanswered attempt.
const now = 2 * time.Hour

// begin starts a run, with a fresh read that agrees with state.
func begin(edits ...edit) Run {
	s := newSituation(edits...)
	s.report.Now = cmp.Or(s.report.Now, at(now))
	if !s.state.Notes.OverlapUnknown {
		s.report.HasTimes, s.report.SecretSince = true, cmp.Or(s.report.SecretSince, s.state.LatestKnown())
		s.report.OverlapEnd = s.state.OverlapEnd
	}
	return Begin(s.Config, s.state, s.report, "whsec_stored", "random")
}

// reply is a secret with the time of its rotation, and a day's overlap.
func reply(rotation time.Duration) Result {
	result := undated()
	result.RotatedAt, result.OverlapEnd, result.TellsOverlap = at(rotation), at(rotation+day), true
	return result
}

func undated() Result {
	return Result{SentAt: at(now), EffectBy: at(now + time.Second), EndedAt: at(now + time.Second)}
}

func failure(kind Failure) Result {
	result := undated()
	result.Failure = kind
	if kind == Rejected {
		result.EffectBy = time.Time{}
	}
	return result
}

// read adds what a read shows. The test fails unless the run asks for it.
func (r Result) read(rotation time.Duration) Result {
	r.WasRead, r.Read = true, &Report{HasTimes: true, SecretSince: at(rotation), OverlapEnd: at(rotation + day)}
	return r
}

func (r Result) unreadable() Result {
	r.WasRead = true
	return r
}

// play feeds a run one result per request. It returns the last action, and each request as "key/overlap hours".
func play(t *testing.T, run Run, results []Result) (action Action, _ Run, requests []string) {
	names := map[string]string{"lost": "lost", "random": "random", "": "any"}
	derived := []string{"first", "second"}
	for i, result := range results {
		require.True(t, i == 0 || action == TryAgain, "request %d follows %s", i+1, action)
		if names[run.Request.Key] == "" {
			names[run.Request.Key], derived = derived[0], derived[1:]
		}
		requests = append(requests, fmt.Sprint(names[run.Request.Key], "/", run.Request.OverlapHours))
		unread := result
		unread.WasRead, unread.Read = false, nil
		action, _ = run.Next(unread)
		require.Equal(t, result.WasRead, action == Read, "whether request %d needs a read", i+1)
		action, run = run.Next(result)
	}
	return action, run, requests
}

var (
	killed    = []edit{newTrigger, superseded(time.Hour), inOverlapOfLost}
	lost      = []edit{newTrigger, unanswered, superseded(time.Hour), inOverlapOfLost}
	lostBlind = []edit{withoutTimes, newTrigger, unanswered, supersededUnseen}
)

func inOverlapOfLost(s *situation) { s.state.OverlapEnd = at(time.Hour + day) }

func and(edits []edit, more ...edit) []edit { return slices.Concat(edits, more) }

const wholeSecond = -500 * time.Millisecond // what truncating does to the times here

func readsInWholeSeconds(s *situation) { s.report.SecretSince = s.state.LatestKnown().Add(wholeSecond) }

func TestWhichSecretIsSaved(t *testing.T) {
	type saved struct {
		status      Status
		rotatedAt   time.Duration
		hasPrevious bool
	}
	changed := []edit{newTrigger}
	for name, c := range map[string]struct {
		when     []edit
		results  []Result
		requests string
		want     saved
	}{
		"a plain rotation":                                {changed, []Result{reply(now)}, "first/24", saved{Current, now, true}},
		"a first rotation has no previous secret":         {[]edit{created, liveWebhook}, []Result{reply(now)}, "any/24", saved{Current, now, false}},
		"nor has one over someone else's":                 {[]edit{superseded(time.Hour)}, []Result{reply(now)}, "first/24", saved{Current, now, false}},
		"nor one after a secret that was adopted wrongly": {and(changed, adoptedAnother, secretGiven), []Result{reply(now)}, "first/24", saved{Current, now, false}},

		"a lost secret is fetched":                                   {lost, []Result{reply(time.Hour)}, "lost/24", saved{Current, time.Hour, true}},
		"so is a killed apply's":                                     {killed, []Result{reply(time.Hour)}, "first/24", saved{Current, time.Hour, true}},
		"with the overlap that it asked for":                         {and(lost, overlapHours(168)), []Result{failure(Rejected), reply(time.Hour)}, "lost/168 lost/24", saved{Current, time.Hour, true}},
		"after a kill too":                                           {and(killed, overlapHours(1)), []Result{failure(Rejected), reply(time.Hour)}, "first/1 first/24", saved{Current, time.Hour, true}},
		"a key that takes neither overlap is given up":               {and(lost, overlapHours(1)), []Result{failure(Rejected), failure(Rejected), reply(now)}, "lost/1 lost/24 first/1", saved{Current, now, false}},
		"a replay that someone has rotated over":                     {and(lost, superseded(90*time.Minute)), []Result{reply(time.Hour), reply(now)}, "lost/24 first/24", saved{Current, now, false}},
		"an old replay, although state calls its own secret current": {changed, []Result{reply(-day), reply(-time.Hour), reply(now)}, "first/24 second/24 random/24", saved{Current, now, true}},
		"a replay of the very secret to replace":                     {changed, []Result{reply(0), reply(now)}, "first/24 second/24", saved{Current, now, true}},
		"a lost secret that is due again":                            {[]edit{newTrigger, superseded(time.Hour), applied}, []Result{reply(time.Hour), reply(20 * day)}, "first/24 second/24", saved{Current, 20 * day, false}},
		"a read that lags behind state":                              {and(killed, liveWebhook), []Result{reply(time.Hour)}, "first/24", saved{Current, time.Hour, true}},

		"a read dates a reply without times":                         {changed, []Result{undated().read(now)}, "first/24", saved{Current, now, true}},
		"or shows a rotation after it":                               {changed, []Result{undated().read(now + time.Minute)}, "first/24", saved{Superseded, now + time.Second, false}},
		"or shows it to be a replay":                                 {changed, []Result{undated().read(0), undated().read(now)}, "first/24 second/24", saved{Current, now, true}},
		"a new key needs no read to be trusted":                      {[]edit{created, liveWebhook}, []Result{undated().unreadable()}, "any/24", saved{Current, now + time.Second, false}},
		"an undated replay within the recorded attempt":              {lost, []Result{undated().read(time.Hour)}, "lost/24", saved{Current, time.Hour, true}},
		"an undated replay after a kill":                             {killed, []Result{undated().read(time.Hour), undated().read(now)}, "first/24 second/24", saved{Current, now, false}},
		"reads in whole seconds date it their way":                   {and(changed, readsInWholeSeconds), []Result{reply(now).read(now - wholeSecond)}, "first/24", saved{Current, now - wholeSecond, true}},
		"also if the reply was rounded down and they are rounded up": {changed, []Result{reply(now + wholeSecond).read(now - wholeSecond)}, "first/24", saved{Current, now - wholeSecond, true}},
		"the reply does if they fail":                                {and(changed, readsInWholeSeconds), []Result{reply(now).unreadable()}, "first/24", saved{Current, now, true}},

		"without times no key is derived":    {and(changed, withoutTimes), []Result{undated()}, "random/24", saved{Current, now + time.Second, true}},
		"but a recorded attempt is repeated": {lostBlind, []Result{undated()}, "lost/24", saved{Current, now + time.Second, true}},
		"with its own overlap":               {and(lostBlind, overlapHours(168)), []Result{failure(Rejected), undated()}, "lost/168 lost/24", saved{Current, now + time.Second, true}},
		"until that overlap is over":         {and(lostBlind, func(s *situation) { s.report.Now = at(2 * day) }), []Result{undated()}, "random/24", saved{Current, now + time.Second, false}},
		"or its key replays an error":        {lostBlind, []Result{failure(Broken), undated()}, "lost/24 random/24", saved{Current, now + time.Second, false}},

		"a stored 500 that did nothing":  {changed, []Result{failure(Broken).read(0), reply(now)}, "first/24 second/24", saved{Current, now, true}},
		"a 503 that comes a second time": {and(changed, unanswered), []Result{failure(Unavailable).read(0), reply(now)}, "lost/24 first/24", saved{Current, now, true}},
	} {
		t.Run(name, func(t *testing.T) {
			action, run, requests := play(t, begin(c.when...), c.results)
			require.Equal(t, Save, action)
			assert.Equal(t, c.requests, strings.Join(requests, " "))
			assert.Equal(t, c.want, saved{run.State.Status, run.State.RotatedAt.Sub(rotatedAt), run.State.HasPrevious})
			assert.Zero(t, run.State.Failed)
		})
	}
}

func TestWhenARunStopsAndWhichKeyItKeeps(t *testing.T) {
	changed := []edit{newTrigger}
	did := func(rotation time.Duration) Result { return failure(Broken).read(rotation) }
	for name, c := range map[string]struct {
		when     []edit
		results  []Result
		recorded int // the request whose key stays on record; 0 for none
	}{
		"no reply":                                      {changed, []Result{failure(Unanswered)}, 1},
		"a first 503":                                   {changed, []Result{failure(Unavailable)}, 1},
		"a 500 after it rotated":                        {changed, []Result{did(now)}, 1},
		"a 500 whose effect cannot be read":             {changed, []Result{failure(Broken).unreadable()}, 1},
		"a 500 for every key":                           {changed, []Result{did(0), did(0), did(0)}, 3},
		"a secret that no read can date":                {changed, []Result{undated().unreadable()}, 1},
		"a 503 while the lost secret saves an overlap":  {lost, []Result{failure(Unavailable)}, 1},
		"only 500s while it does":                       {lost, []Result{did(time.Hour), did(time.Hour), did(time.Hour)}, 1},
		"only 500s after a kill":                        {killed, []Result{did(time.Hour), did(time.Hour), did(time.Hour)}, 1},
		"a later key rotates and fails":                 {lost, []Result{did(time.Hour), did(now)}, 2},
		"without times, a later key may have rotated":   {lostBlind, []Result{failure(Broken), failure(Broken)}, 2},
		"a first rotation has no state to record it in": {[]edit{created, liveWebhook}, []Result{failure(Unanswered)}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			start := begin(c.when...)
			action, run, _ := play(t, start, c.results)
			require.Equal(t, Stop, action)
			want := ""
			if c.recorded > 0 {
				_, then, _ := play(t, start, c.results[:c.recorded-1])
				want = then.Request.Key
			}
			assert.Equal(t, want, run.State.Failed.Key)
			run.State.Failed = start.State.Failed
			assert.Equal(t, start.State, run.State, "nothing else changes, so the next apply tries again")
		})
	}
}

func TestTheOverlapThatIsSaved(t *testing.T) {
	from020 := func(s *situation) { s.state.Failed.SentAt, s.state.Failed.OverlapHours = time.Time{}, 0 }
	for name, c := range map[string]struct {
		when       []edit
		result     Result
		end        time.Time
		mustRevoke bool
	}{
		"the reply's":                            {[]edit{newTrigger}, reply(now), at(now + day), false},
		"none":                                   {[]edit{newTrigger, zeroOverlap, withoutTimes}, undated(), time.Time{}, false},
		"from when it was sent":                  {[]edit{newTrigger, withoutTimes}, undated(), at(now + day), false},
		"from when the lost one was sent":        {lostBlind, undated(), at(time.Hour - time.Second + day), false},
		"from when 0.2.0 gave up":                {and(lostBlind, from020), undated(), at(time.Hour + day), false},
		"a fetched one that is no longer wanted": {and(lost, zeroOverlap), reply(time.Hour), at(time.Hour + day), true},
		"the same without times":                 {and(lostBlind, zeroOverlap), undated(), at(time.Hour - time.Second + day), true},
	} {
		_, run, _ := play(t, begin(c.when...), []Result{c.result})
		assert.Equal(t, c.end, run.State.OverlapEnd, name)
		assert.Equal(t, c.mustRevoke, run.State.Notes.RevocationPending, name)
	}
}

func TestTheFirstKeyFollowsFromWhatIsSaved(t *testing.T) {
	key := func(secret string, edits ...edit) string {
		s := newSituation(and(edits, reported)...)
		return Begin(s.Config, s.state, s.report, secret, "random").Request.Key
	}
	first := key("whsec_a", newTrigger)
	assert.Equal(t, "221eb306-8a5e-460b-9c6d-f096d41491a2", first, "a killed apply of an earlier version sent this")
	assert.Equal(t, first, key("whsec_a", newTrigger, superseded(day), zeroOverlap, period(5)))
	for name, other := range map[string]string{
		"another secret":    key("whsec_b", newTrigger),
		"another trigger":   key("whsec_a", thirdTrigger),
		"another recipient": key("whsec_a", newTrigger, newRecipient),
	} {
		assert.NotEqual(t, first, other, name)
	}
	assert.NotEqual(t, "lost", key("whsec_a", newTrigger, unanswered, thirdTrigger))
	assert.Equal(t, "random", key("", imported))
	assert.Empty(t, key("whsec_a", unanswered, otherWebhook))
}

func TestPause(t *testing.T) {
	for name, c := range map[string]struct {
		when      []edit
		age, want time.Duration
	}{
		"long after the last rotation":   {nil, time.Minute, 0},
		"just after it":                  {nil, 500 * time.Millisecond, 1500 * time.Millisecond},
		"with a clock that is behind":    {nil, -time.Hour, minGap},
		"a new webhook":                  {[]edit{created, liveWebhook, newWebhook}, 0, 0},
		"a new webhook in whole seconds": {[]edit{readsInWholeSeconds, created, newWebhook}, 0, minGap + wholeSecond},
	} {
		assert.Equal(t, c.want, begin(c.when...).Pause(at(c.age)), name)
	}
}
