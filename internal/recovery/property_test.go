package recovery_test

import (
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func init() { acc.SeedPropertyTests(150, 14) }

// history is a world, and what really happened in it.
type history struct {
	*world
	events []published // all, oldest first
	// lossWasTold means that a recover has had its one chance to notice the events that expired in the queue.
	lossWasTold map[string]bool
}

type published struct {
	id        string
	at        time.Time
	wasQueued bool
}

func TestAnyOutageKeepsThePromisesForEvents(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			variations := rapid.SliceOfN(rapid.SampledFrom(sandbox.VariationNames()), 0, 6).Draw(t, "variations")
			options := acc.Playing(strings.Join(variations, ","))
			options.RateLimit = acc.Pick(t, "requests a second", 0, 0, 2, 10)
			h := &history{world: newWorld(t.Context(), t, options), lossWasTold: map[string]bool{}}
			h.receiver.refusesWith = acc.Pick(t, "a refusal is", 400, 413, 500)
			defer h.end()
			t.Repeat(map[string]func(*rapid.T){
				"publish":       func(t *rapid.T) { h.burst(acc.Pick(t, "events", 1, 1, 2, 5, 30, 230)) },
				"refused event": func(*rapid.T) { h.note(h.publishRefused) },
				"receiver":      func(t *rapid.T) { h.answer(acc.Pick(t, "answers", 0, 0, 503, 401, 500, 410)) },
				"only tests": func(t *rapid.T) {
					takesOnlyTests := rapid.Bool().Draw(t, "on")
					h.receiver.change(func() { h.receiver.takesOnlyTests = takesOnlyTests })
				},
				"quiet refusal": h.refuseOnQuietWebhook,
				"moving log":    h.publishBetweenPages,
				"wait":          h.wait,
				"outage":        h.outage,
				"recover":       func(*rapid.T) { h.recover(time.Hour) },
				"interrupt": func(t *rapid.T) {
					h.recover(acc.Pick(t, "after", 10*time.Millisecond, 300*time.Millisecond, time.Second))
				},
				"unreadable log": h.breakLog,
				"":               func(*rapid.T) { h.checkHealth() },
			})
			h.followAdvice(rapid.Bool().Draw(t, "the receiver is fixed for every event"))
		})
	})
}

func (h *history) status() string { return h.Webhooks()[len(h.Webhooks())-1].Status }

func (h *history) note(publish func() string) {
	wasQueued := h.status() != "disabled"
	h.events = append(h.events, published{publish(), h.Now(), wasQueued})
}

func (h *history) burst(count int) {
	for range count {
		h.note(h.publish)
	}
}

func (h *history) wait(t *rapid.T) {
	h.Advance(acc.Pick(t, "span", 0, 2*time.Minute, 3*time.Hour, 4*acc.Day, 11*acc.Day))
}

// outage has an event every few hours.
func (h *history) outage(t *rapid.T) {
	h.answer(http.StatusServiceUnavailable)
	length := acc.Pick(t, "length", time.Hour, acc.Day, 5*acc.Day, 12*acc.Day, 40*acc.Day)
	for range 8 {
		h.burst(1)
		h.Advance(length / 8)
	}
	h.answer(0)
}

// refuseOnQuietWebhook has the next event come hours after Sursa gave up on a refused one.
func (h *history) refuseOnQuietWebhook(*rapid.T) {
	h.note(h.publishRefused)
	h.Advance(4 * acc.Day)
	h.burst(1)
	h.Advance(0)
}

// publishBetweenPages checks the health while events arrive, which moves offsets.
func (h *history) publishBetweenPages(t *rapid.T) {
	h.ClearFaults()
	count := acc.Pick(t, "events", 1, 3, 210)
	h.Inject(sandbox.ListDeliveries, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(w, r)
		h.burst(count)
	})
	h.checkHealth()
}

func (h *history) breakLog(t *rapid.T) {
	h.Inject(sandbox.ListDeliveries, acc.Pick(t, "after", 0, 1), sandbox.Pass)
	h.Inject(sandbox.ListDeliveries, acc.Pick(t, "times", 1, 6, 20), acc.Pick(t, "fault", sandbox.Status(500, ""), sandbox.ProxyPage(200), sandbox.CutBody))
}

// inFeed leaves an hour's margin, since commands take time.
func (h *history) inFeed() []published {
	return slices.DeleteFunc(slices.Clone(h.events), func(e published) bool { return h.Now().Sub(e.at) > 30*acc.Day-time.Hour })
}

// missing returns the events that Sursa queued and the receiver lacks.
func (h *history) missing() (ids []string) {
	for _, e := range h.inFeed() {
		if e.wasQueued && !h.receiver.has(e.id) {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// checkHealth is promise 5: a webhook is healthy only if each event that Sursa queued has arrived or is on its way.
// One that is on its way has not failed, and waits behind none that has.
func (h *history) checkHealth() {
	failed := slices.DeleteFunc(h.missing(), func(id string) bool { return h.receiver.attemptsAt(id) == 0 })
	<-time.After(sandbox.ReplicaLag) // until Sursa has logged those attempts, and reads show what they did
	before := h.missing()
	exitCode, output := h.run("status", h.id)
	h.checkStatements(output)
	if exitCode != 0 {
		return
	}
	require.Empty(h.t, slices.DeleteFunc(failed, h.receiver.has), "healthy, although these have failed:\n%s", output)
	if len(before) > 0 {
		attempts := len(h.receiver.snapshot())
		h.Advance(0)
		require.True(h.t, len(h.missing()) == 0 || len(h.receiver.snapshot()) > attempts, "healthy, although the queue stands still:\n%s", output)
	}
}

func (r *receiver) snapshot() (attempts []attempt) {
	r.change(func() { attempts = slices.Clone(r.attempts) })
	return attempts
}

// recover checks the rest of promise 5, that a repair is finished only if each event has arrived,
// and of promise 6, that no event goes back into the queue which the receiver is known to refuse.
func (h *history) recover(interruptAfter time.Duration) (exitCode int, output string) {
	missing, known, expired := h.missing(), h.knownRefused(), h.expiredInQueue()
	h.redelivered = nil
	exitCode, output = h.runFor(interruptAfter, "recover", h.id)
	h.checkStatements(output)
	if exitCode == 0 {
		require.Empty(h.t, slices.DeleteFunc(missing, h.receiver.has), "finished, although these are missing:\n%s", output)
		require.Empty(h.t, expired, "finished, although these expired in the queue:\n%s", output)
	}
	if h.status() == "active" {
		for _, id := range expired {
			h.lossWasTold[id] = true
		}
	}
	<-time.After(100 * time.Millisecond) // for a redelivery that is under way
	for _, id := range known {
		require.NotContains(h.t, h.redelivered, id, "an event that is known to be refused was redelivered:\n%s", output)
	}
	return exitCode, output
}

// knownRefused returns the events that Sursa gave up on, whose last answer may be about them, and after which another has arrived.
func (h *history) knownRefused() (ids []string) {
	attempts := h.receiver.snapshot()
	for _, e := range h.inFeed() {
		if h.receiver.has(e.id) || h.receiver.attemptsAt(e.id) != 9 {
			continue
		}
		own, since := splitAtLast(attempts, e.id)
		hasArrived := func(a attempt) bool { return a.status == http.StatusOK && h.isSettled(a) && h.isInFeed(a.event) }
		if slices.Contains([]int{400, 413, 500}, own.status) && slices.ContainsFunc(since, hasArrived) {
			ids = append(ids, e.id)
		}
	}
	return ids
}

func (h *history) isInFeed(id string) bool {
	return slices.ContainsFunc(h.inFeed(), func(e published) bool { return e.id == id })
}

// splitAtLast returns an event's last attempt, and those that came after it.
func splitAtLast(attempts []attempt, id string) (last attempt, since []attempt) {
	for i, a := range slices.Backward(attempts) {
		if a.event == id {
			return a, attempts[i+1:]
		}
	}
	return attempt{}, nil
}

var (
	claimedAnswer = regexp.MustCompile(`For (evt_\w+) the receiver answered (\d+)`)
	claimedOthers = regexp.MustCompile(`(evt_\w+)[^.]* accept\w+ other events`)
)

// checkStatements requires that what is said of the receiver is true of it.
func (h *history) checkStatements(output string) {
	attempts := h.receiver.snapshot()
	for _, claim := range claimedAnswer.FindAllStringSubmatch(output, -1) {
		isThat := func(a attempt) bool { return a.event == claim[1] && strconv.Itoa(a.status) == claim[2] }
		require.True(h.t, slices.ContainsFunc(attempts, isThat), "it never answered so:\n%s", output)
	}
	for _, claim := range claimedOthers.FindAllStringSubmatch(output, -1) {
		first := slices.IndexFunc(attempts, func(a attempt) bool { return a.event == claim[1] })
		isAccepted := func(a attempt) bool { return a.status == http.StatusOK }
		require.True(h.t, slices.ContainsFunc(attempts[first:], isAccepted), "it has accepted none:\n%s", output)
	}
}

// isSettled tells whether Sursa has had the time to log an attempt.
func (h *history) isSettled(a attempt) bool { return h.Now().After(a.at) }

func (h *history) expiredInQueue() (ids []string) {
	for _, e := range h.events {
		isExpired := h.Now().Sub(e.at) > 30*acc.Day+time.Hour
		if h.status() == "paused" && e.wasQueued && isExpired && h.receiver.attemptsAt(e.id) == 0 && !h.lossWasTold[e.id] && h.isSincePause(e) {
			ids = append(ids, e.id)
		}
	}
	return ids
}

// isSincePause tells whether no attempt has been made since the event expired.
func (h *history) isSincePause(e published) bool {
	attempts := h.receiver.snapshot()
	return attempts[len(attempts)-1].at.Sub(e.at) < 30*acc.Day
}

var (
	printedCommand = regexp.MustCompile("`terraform-provider-sursa ([^`]+)`")
	printedIgnore  = regexp.MustCompile(`add -ignore (\S+) to status`)
	printedRetry   = regexp.MustCompile(`next attempt is at (\S+Z)`)
	printedWayOn   = regexp.MustCompile(`add -keep-going\. To go on, (?:take out the old (-\w+), and )?run the same command with (-.*)`)
)

// followAdvice is promise 6. Once the receiver is up, doing what the commands say ends with every event that can still arrive.
func (h *history) followAdvice(isFixedForAll bool) {
	h.ClearFaults()
	h.answer(0)
	h.receiver.change(func() { h.receiver.takesOnlyTests = false })
	h.Advance(sandbox.ReplicaLag)
	if isFixedForAll {
		h.receiver.change(func() { clear(h.receiver.refuses) })
	}
	status, said := []string{"status"}, ""
	for round := 0; ; round++ {
		exitCode, output := h.run(append(status, h.id)...)
		if exitCode == 0 {
			break
		}
		said += output
		require.Less(h.t, round, 60, "the advice makes no progress:\n%s", said[max(0, len(said)-4000):])
		if strings.Contains(output, "replace the webhook") {
			h.Admin("DELETE", "/v1/webhooks/"+h.id, "")
			h.register()
		}
		output += h.runPrinted(output)
		said += output
		for _, ignore := range printedIgnore.FindAllStringSubmatch(output, -1) {
			if h.receiver.refuses[ignore[1]] { // for good
				status = append(status, "-ignore", ignore[1])
			}
		}
		h.waitAsTold(output)
	}
	h.Advance(0)
	for _, e := range h.inFeed() {
		require.True(h.t, h.receiver.has(e.id) || h.receiver.refuses[e.id], "%s never arrived:\n%s", e.id, said[max(0, len(said)-4000):])
	}
}

// runPrinted runs the commands in an output in turn, and stops at one that fails, as the advice says.
func (h *history) runPrinted(advice string) (output string) {
	for _, command := range printedCommand.FindAllStringSubmatch(advice, -1) {
		args := strings.Fields(strings.ReplaceAll(command[1], "URL", receiverURL))
		var exitCode int
		var printed string
		if len(args) == 2 && args[0] == "recover" {
			exitCode, printed = h.recover(time.Hour)
		} else {
			exitCode, printed = h.run(args...)
		}
		if wayOn := printedWayOn.FindStringSubmatch(printed); wayOn != nil {
			if old := slices.Index(args, wayOn[1]); old >= 0 {
				args = slices.Delete(args, old, old+2)
			}
			exitCode, printed = h.run(slices.Concat(args, strings.Fields(wayOn[2]), []string{"-keep-going"})...)
		}
		if output += printed; exitCode != 0 {
			break
		}
	}
	return output
}

// waitAsTold sits out a retry that the output names. A refused event then runs through its attempts, which releases the queue.
func (h *history) waitAsTold(output string) {
	h.Advance(sandbox.ReplicaLag)
	if told := printedRetry.FindStringSubmatch(output); told != nil {
		at, err := time.Parse(time.RFC3339, told[1])
		require.NoError(h.t, err)
		h.Advance(max(0, at.Sub(h.Now())) + time.Second)
		if strings.Contains(output, "for up to three days") {
			h.Advance(4 * acc.Day)
		}
	}
}
