package forward_test

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
)

func init() { acc.SeedPropertyTests(200, 0) }

func TestReplayAndListenSendEachEventOnceHoweverTheyAreStopped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			w := newWorld(t.Context())
			w.feed.isSortedByTime, w.feed.isExclusive = rapid.Bool().Draw(t, "the feed is sorted by time"), rapid.Bool().Draw(t, "created_since is exclusive")
			w.feed.hasOffsetCursors = rapid.Bool().Draw(t, "cursors are offsets")
			w.feed.perSecond = acc.Pick(t, "requests a second", 0, 0, 2, 10)
			s := &story{world: w, t: t, command: acc.Pick(t, "command", "replay", "listen"), named: map[string]bool{}}
			s.args = []string{s.command, "-since", time.Now().UTC().Format(time.RFC3339), "-events", "card.*", "-to", receiverURL}
			for range rapid.IntRange(1, 6).Draw(t, "runs") {
				s.publishSome()
				s.runWithTrouble()
			}
			s.runToTheEnd()
			s.check()
		})
	})
}

// story is one command that is run again and again, as its last run said.
type story struct {
	*world
	t       *rapid.T
	command string
	args    []string
	mu      sync.Mutex
	wanted  []*event        // in the order in which they reached the feed
	named   map[string]bool // as refused
	said    string
}

func (s *story) publishSome() {
	for range rapid.IntRange(0, 12).Draw(s.t, "events") {
		<-time.After(acc.Pick(s.t, "gap", 0, 0, 0, 700*time.Millisecond, 70*time.Second))
		skew := acc.Pick(s.t, "dated", 0, 0, 0, 0, 5*time.Minute, -40*time.Second)
		// Behind the event to go on after, only a running listen finds a late one. The commands' guide says so.
		if skew < 0 && (s.feed.isSortedByTime || time.Since(s.started) < time.Minute) {
			skew = 0
		}
		s.publishOne(skew)
	}
}

func (s *story) publishOne(skew time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.feed.publish(acc.Pick(s.t, "type", "card.updated", "card.updated", "card.updated", "question.asked"), skew)
	if e.Type == "card.updated" {
		s.wanted = append(s.wanted, e)
	}
	if rapid.IntRange(0, 9).Draw(s.t, "refused") == 9 {
		s.receiver.refuse(e.ID)
	}
}

var (
	refusedLine = regexp.MustCompile(`(evt_\w+)  \S+  refused`)
	takeOut     = regexp.MustCompile(`take out the old (-\w+)`)
	wayOn       = regexp.MustCompile(`run the same command with (-.*)`)
)

// publishBetweenPages makes the feed move while the command reads it.
func (s *story) publishBetweenPages() (done func()) {
	bursts := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 3, 25}), 0, 4).Draw(s.t, "events after each request")
	s.feed.afterPage = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(bursts) == 0 {
			return
		}
		for range bursts[0] {
			s.wanted = append(s.wanted, s.feed.publish("card.updated", 0))
		}
		bursts = bursts[1:]
	}
	return func() { s.feed.afterPage = nil }
}

func (s *story) runWithTrouble() {
	defer s.publishBetweenPages()()
	s.receiver.goAwayAfter(acc.Pick(s.t, "the receiver goes away after", -1, -1, 0, 1, 6), acc.Pick(s.t, "for", time.Second, time.Minute))
	running := s.start(s.args...)
	if s.command == "listen" {
		s.publishSome()
		if s.feed.isSortedByTime && rapid.Bool().Draw(s.t, "an event lands behind later ones") {
			<-time.After(3 * time.Minute)
			s.publishOne(0)
			<-time.After(acc.Pick(s.t, "after", time.Second, 15*time.Second))
			s.publishOne(-40 * time.Second)
			<-time.After(3 * time.Minute)
		}
	}
	exitCode, output := running.stopAfter(acc.Pick(s.t, "signal after", 0, 15*time.Millisecond, 130*time.Millisecond, time.Second, 2*time.Minute))
	s.heed(exitCode, output)
}

// heed does as the output says, and tells whether replay got to its end.
func (s *story) heed(exitCode int, output string) (isComplete bool) {
	s.said += output
	for _, line := range refusedLine.FindAllStringSubmatch(output, -1) {
		s.named[line[1]] = true
	}
	flags := wayOn.FindStringSubmatch(output)
	if old := takeOut.FindStringSubmatch(output); old != nil {
		at := slices.Index(s.args, old[1])
		s.args = slices.Delete(s.args, at, at+2)
	}
	if flags != nil {
		s.args = append(s.args, strings.Fields(flags[1])...)
	}
	if strings.Contains(output, "add -keep-going") {
		s.args = append(s.args, "-keep-going")
	}
	return !strings.Contains(output, "To go on") && exitCode != 1 // one that is interrupted before it has begun is just run again
}

func (s *story) runToTheEnd() {
	s.receiver.goAwayAfter(-1, 0)
	for range 2 { // the first may be told to keep going
		if s.heed(s.start(s.args...).stopAfter(2 * time.Minute)) {
			return
		}
	}
	require.Equal(s.t, "listen", s.command, "replay never ends:\n%s", s.said)
}

// check is promise 7: every event arrives once and in order, or is named as refused.
func (s *story) check() {
	var want, wantInOrder []string
	for _, e := range s.wanted {
		require.Equal(s.t, s.receiver.refuses[e.ID], s.named[e.ID], "whether %s is named as refused:\n%s", e.ID, s.said)
		if s.named[e.ID] {
			continue
		}
		want = append(want, e.ID)
		if e.skew == 0 || !s.feed.isSortedByTime { // which gives a wrongly dated event no one place
			wantInOrder = append(wantInOrder, e.ID)
		}
	}
	require.ElementsMatch(s.t, want, s.receiver.accepted, s.said)
	gotInOrder := slices.DeleteFunc(slices.Clone(s.receiver.accepted), func(id string) bool { return !slices.Contains(wantInOrder, id) })
	require.True(s.t, slices.Equal(wantInOrder, gotInOrder), "%q came as %q:\n%s", wantInOrder, gotInOrder, s.said)
}
