package forward_test

import (
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t.Context())) })
}

func (w *world) publishMany(count int) (ids []string) {
	for range count {
		ids = append(ids, w.feed.publish("card.updated", 0).ID)
	}
	return ids
}

func (w *world) run(args ...string) (int, string) { return w.start(args...).stopAfter(time.Hour) }

// listening returns once listen has started.
func (w *world) listening(flags ...string) running {
	defer func() { <-time.After(time.Second) }()
	return w.start(append([]string{"listen", "-to", receiverURL}, flags...)...)
}

func answering(status int, retryAfter string) acc.Network {
	return func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}}, Body: http.NoBody}, nil
	}
}

func dropping(*http.Request) (*http.Response, error) { return nil, io.EOF }

func (w *world) atBreakpoint(span time.Duration) acc.Network {
	return func(request *http.Request) (*http.Response, error) {
		response, _ := w.receiver.answer(request)
		return response, transport.Sleep(request.Context(), transport.SystemClock{}, span)
	}
}

func TestReplayGoesOnWithinOneSecondAndReadsNoFurtherBack(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.publishMany(2000)
		<-time.After(time.Hour)
		ids := w.publishMany(10)
		w.receiver.refuse(ids[6])
		args := []string{"replay", "-since", "1m", "-to", receiverURL}
		exitCode, output := w.run(args...)
		assert.Equal(t, 2, exitCode)
		assert.Contains(t, output, "at "+ids[6]+`, the receiver answered 400 in 20 ms ("no title")`)
		assert.Contains(t, output, "with -after "+ids[5]+"\n")

		clear(w.receiver.refuses)
		w.feed.traffic()
		_, output = w.run(append(args, "-after", ids[5])...)
		assert.Contains(t, output, "Replayed 4 events.")
		assert.Equal(t, ids, w.receiver.accepted)
		requests, _ := w.feed.traffic()
		assert.Equal(t, 3, requests, "the event to start after, and two small pages")
	})
}

func TestReplayOfNamedEvents(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		older := w.publishMany(1)[0]
		<-time.After(time.Minute)
		ids := w.publishMany(3)
		w.receiver.refuse(ids[0])
		args := []string{"replay", ids[2], ids[0], older, "-to", receiverURL}
		_, output := w.run(args...)
		assert.Contains(t, output, "Replayed 1 event.")
		assert.Contains(t, output, "just these ids: "+ids[0]+" "+ids[2]+"\n")

		exitCode, output := w.run("replay", ids[0], ids[2], "-keep-going", "-payload", "thin", "-to", receiverURL)
		assert.Equal(t, 2, exitCode)
		assert.Contains(t, output, "`terraform-provider-sursa replay "+ids[0]+" -payload thin -to "+receiverURL+"`")
		assert.Equal(t, []string{older, ids[2]}, w.receiver.accepted)

		for _, flag := range []string{older, "-after"} {
			exitCode, output = w.run("replay", flag, "evt_"+strings.Repeat("f", 32), "-to", receiverURL)
			assert.Equal(t, 1, exitCode)
			assert.Contains(t, output, "the feed has no event")
			assert.NotContains(t, output, "same command")
		}
		assert.Len(t, w.receiver.accepted, 2, "nothing is sent if an event is not there")
	})
}

func TestAMissingTemporaryDirectoryIsNamed(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	inWorld(t, func(t *testing.T, w *world) {
		w.publishMany(1)
		_, output := w.run("replay", "-since", "1h", "-to", receiverURL)
		assert.Contains(t, output, "set TMPDIR")
		assert.NotContains(t, output, "same command")
	})
}

func TestListenOutlivesADevelopersDay(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.publishMany(3)
		listening := w.listening("-timeout", "10m")
		w.receiver.goAwayAfter(1, time.Hour)
		w.receiver.change(func() {
			w.receiver.script = append(w.receiver.script, w.atBreakpoint(9*time.Minute), answering(502, ""), dropping, answering(204, ""), answering(429, "600"),
				w.receiver.answer, answering(500, ""), dropping, answering(204, ""), dropping, answering(204, ""), dropping, w.atBreakpoint(time.Hour))
		})
		ids := w.publishMany(6)
		exitCode, output := listening.stopAfter(3 * time.Hour)
		assert.Zero(t, exitCode)
		assert.Equal(t, []string{ids[0], ids[1], ids[4], ids[5]}, w.receiver.accepted, "the one that timed out is not sent twice")
		assert.Equal(t, 1, strings.Count(output, "Waiting for it"), output)
		for _, refused := range ids[2:5] {
			assert.Contains(t, output, "`terraform-provider-sursa replay "+refused+" -timeout 10m -to "+receiverURL+"`")
		}
		assert.Contains(t, output, "did not answer within 10m0s")
		assert.Contains(t, output, "-after "+ids[5])
	})
}

func TestListenSendsWhatFollowsAnEventThatIsDatedAhead(t *testing.T) {
	for _, isSortedByTime := range []bool{false, true} {
		inWorld(t, func(t *testing.T, w *world) {
			w.feed.isSortedByTime = isSortedByTime
			w.feed.publish("card.updated", time.Hour)
			listening := w.listening()
			want := []string{w.feed.publish("card.updated", 5*time.Minute).ID}
			for range 5 {
				<-time.After(2 * time.Minute)
				want = append(want, w.publishMany(1)...)
			}
			listening.stopAfter(2 * time.Hour)
			assert.Equal(t, want, w.receiver.accepted)
		})
	}
}

func TestListenWaitsOutSursasRateLimitWithOneMessage(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		listening := w.listening()
		w.feed.mu.Lock()
		w.feed.pauseUntil = time.Now().Add(10 * time.Minute)
		w.feed.mu.Unlock()
		ids := w.publishMany(2)
		_, output := listening.stopAfter(11 * time.Minute)
		assert.Equal(t, ids, w.receiver.accepted)
		assert.Equal(t, 1, strings.Count(output, "pause"), output)
	})
}

func TestListenCostsLittleWhenIdleAfterLargeEvents(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.feed.eventBytes = 340_000
		listening := w.listening()
		ids := w.publishMany(40)
		<-time.After(2 * time.Minute) // until no late event can land among them
		w.feed.traffic()
		<-time.After(2 * time.Minute)
		_, bytes := w.feed.traffic()
		assert.Less(t, bytes/120, 100_000)
		ids = append(ids, w.publishMany(1)...)
		listening.stopAfter(10 * time.Second)
		assert.Equal(t, ids, w.receiver.accepted)
	})
}

func TestAStopNamesALateEventThatGoingOnDoesNotCover(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.feed.isSortedByTime = true
		listening := w.listening()
		w.publishMany(1)
		<-time.After(time.Second)
		w.receiver.goAwayAfter(0, time.Hour)
		late := w.feed.publish("card.updated", -30*time.Second).ID
		_, output := listening.stopAfter(time.Minute)
		assert.Contains(t, output, "reached the feed late, and going on does not cover them. Run `terraform-provider-sursa replay "+late)
	})
}

func TestReplaySendsEachEventOnceWhileOffsetsMove(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.feed.hasOffsetCursors = true
		ids := w.publishMany(7)
		w.feed.afterPage = func() { ids = append(ids, w.publishMany(3)...) }
		_, output := w.run("replay", "-after", ids[0], "-to", receiverURL)
		assert.Equal(t, ids[1:10], w.receiver.accepted, "all that was there at the first page")

		w.feed.afterPage = nil
		assert.Contains(t, output, "take out the old -after, and run the same command with -after "+ids[9])
		w.run("replay", "-after", ids[9], "-to", receiverURL)
		assert.Equal(t, ids[1:], w.receiver.accepted)
	})
}

func TestReplayStopsForALongPauseEvenWithKeepGoing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.publishMany(2)
		w.receiver.script = []acc.Network{answering(429, "3600")}
		started := time.Now()
		exitCode, output := w.run("replay", "-since", "1h", "-keep-going", "-to", receiverURL)
		assert.Equal(t, 2, exitCode)
		assert.Contains(t, output, "asks for a pause of 1h")
		assert.Empty(t, w.receiver.accepted)
		assert.Less(t, time.Since(started), time.Minute, "on the fake clock")
	})
}

func TestSinceWithAFractionKeepsTheEventsOfThatSecond(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		<-time.After(900 * time.Millisecond)
		ids := w.publishMany(1)
		w.run("replay", "-since", "2000-01-01T00:00:00.5Z", "-to", receiverURL)
		assert.Equal(t, ids, w.receiver.accepted)
	})
}

func TestAdviceNeverShowsAURLWithAToken(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.receiver.refuse(w.publishMany(1)[0])
		for _, tail := range []string{"/?key=t0ken", "/hooks/t0ken"} {
			_, output := w.run("replay", "-since", "1h", "-keep-going", "-to", receiverURL+tail)
			assert.Contains(t, output, "-to URL`")
			assert.NotContains(t, output, "t0ken")
		}
	})
}

func TestListenWaitsForAPortThatDropsEveryConnection(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		listening := w.listening()
		w.receiver.change(func() { w.receiver.script = append(slices.Repeat([]acc.Network{dropping}, 30), answering(204, "")) })
		ids := w.publishMany(2)
		_, output := listening.stopAfter(5 * time.Minute)
		assert.Equal(t, ids, w.receiver.accepted, output)
	})
}

func TestListenSendsLateEventsOfABusyFeed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.feed.isSortedByTime, w.feed.eventBytes = true, 2000
		listening := w.listening()
		var late []string
		for second := range 300 {
			w.publishMany(10)
			if second%45 == 44 || second == 299 {
				w.receiver.change(func() { assert.Subset(t, w.receiver.accepted, late, "within 45 seconds") })
				late = append(late, w.feed.publish("card.updated", -40*time.Second).ID)
			}
			<-time.After(time.Second)
		}
		listening.stopAfter(0)
		assert.Subset(t, w.receiver.accepted, late, "the last one before it stops")
		assert.Len(t, w.receiver.accepted, 3000+len(late))
	})
}

func TestListenTakesNoEventBehindItsStartForALateOne(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.feed.publish("card.updated", 5*time.Minute)
		finished := w.feed.publish("card.updated", 0)
		<-time.After(5 * time.Minute) // so that a sweep reaches the first event, but not the second
		next := w.feed.publish("card.updated", 0)
		w.start("listen", "-after", finished.ID, "-to", receiverURL).stopAfter(2 * time.Minute)
		assert.Equal(t, []string{next.ID}, w.receiver.accepted)
	})
}

// fillsUp takes a few writes.
type fillsUp struct{ left int }

func (f *fillsUp) Write(p []byte) (int, error) {
	if f.left--; f.left < 0 {
		return 0, io.ErrClosedPipe
	}
	return len(p), nil
}

func TestListenStopsWhereItCannotPrint(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		ids := w.publishMany(5)
		w.stdout = &fillsUp{left: 2}
		exitCode, output := w.run("listen", "-since", "1h")
		assert.Equal(t, 1, exitCode)
		assert.Contains(t, output, "closed pipe")
		assert.Contains(t, output, "with -after "+ids[1]+"\n")
	})
}

func TestAnInterruptWhileTheReceiverIsAwayOnlyNamesLateEvents(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.feed.isSortedByTime = true
		listening := w.listening()
		w.publishMany(1)
		<-time.After(time.Second)
		w.receiver.goAwayAfter(0, time.Hour)
		w.publishMany(1)
		late := w.feed.publish("card.updated", -30*time.Second).ID
		started := time.Now()
		_, output := listening.stopAfter(2 * time.Second)
		assert.Contains(t, output, "replay "+late)
		assert.Less(t, time.Since(started), 3*time.Second, "on the fake clock: it does not wait for the receiver again")
	})
}
