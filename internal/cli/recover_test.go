package cli_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// cards returns the events that the receiver accepted, without the test events.
func (term *terminal) cards() []string { return term.Receiver.RealEvents() }

func TestRecoverStopsWhileTheReceiverFailsAndIsHarmlessTwice(t *testing.T) {
	for _, variations := range []string{"", "lagging-reads,empty-pages"} {
		t.Run(variations, func(t *testing.T) {
			term := newTerminal(t, acc.Playing(variations)).withWebhook()
			exhausted, queued := term.Pause()
			term.Advance(10 * acc.Day)
			term.Register("https://fine.example.com/")

			output := term.run(0, "recover", "-all", "-dry-run")
			assert.Contains(t, output, "Would resume")
			assert.Contains(t, output, "Would redeliver card.published "+exhausted)
			assert.Zero(t, acc.Writes(term.Requests()))

			term.Receiver.Answer(http.StatusBadGateway)
			assert.Contains(t, term.run(2, "test", acc.HookURL), "answered 502")
			assert.Contains(t, term.run(2, "recover", "-all"), "Webhook 1001 is not recovered: The receiver answered 502")
			assert.Equal(t, 2, acc.Writes(term.Requests()), "two test events")

			term.Receiver.Answer(0)
			assert.Contains(t, term.run(0, "recover", "-all"), "2 of 2 deliveries arrived")
			term.Advance(sandbox.ReplicaLag)
			assert.Contains(t, term.run(0, "recover", "1001"), "No delivery is queued or exhausted")
			assert.Contains(t, term.run(0, "recover", "-all"), "No webhook needs recovering")
			assert.Equal(t, []string{queued, exhausted}, term.cards())
		})
	}
}

func TestRecoverAndItsDryRunSayThatOlderEventsMayBeLost(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Receiver.Answer(http.StatusServiceUnavailable)
	for range 4 {
		term.PublishCard()
		term.Advance(9 * acc.Day)
	}
	term.Receiver.Answer(0)
	assert.Contains(t, term.run(0, "recover", "1001", "-dry-run"), "older events may be lost")

	output := term.run(2, "recover", "1001")
	assert.Contains(t, output, "Webhook 1001: 3 of 3 deliveries arrived.")
	assert.Contains(t, output, "is not recovered: The outage began before the 30 days")
}

func TestARecoverThatStopsEarlyStillSaysThatOlderEventsMayBeLost(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Receiver.Answer(http.StatusServiceUnavailable)
	for range 4 {
		term.PublishCard()
		term.Advance(9 * acc.Day)
	}
	term.Receiver.Answer(0)
	term.Inject(sandbox.ResumeWebhook, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		term.Receiver.Answer(http.StatusUnprocessableEntity) // after the test event has passed
		next.ServeHTTP(w, r)
	})
	output := term.run(2, "recover", "1001")
	assert.Contains(t, output, "is not recovered: 0 of 3 deliveries arrived")
	assert.Contains(t, output, "older events may be lost")
}

func TestRecoverDoesNotWaitForARetryThatIsHoursAway(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Receiver.Answer(http.StatusServiceUnavailable)
	missed := []string{term.PublishCard(), term.PublishCard()}
	term.Advance(acc.Day)
	term.Receiver.Answer(0)
	term.run(0, "recover", "1001")
	assert.Equal(t, missed, term.cards())
}

func TestRecoverSaysWhenTheReceiverFailsAgainOrNothingMoves(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Pause()
	term.Inject(sandbox.ResumeWebhook, 1, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusAccepted) })
	assert.Contains(t, term.run(2, "recover", "1001"), "0 of 2 deliveries arrived. Nothing has arrived for a minute")

	term.Inject(sandbox.ResumeWebhook, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		term.Receiver.Answer(http.StatusInternalServerError)
		next.ServeHTTP(w, r)
	})
	assert.Contains(t, term.run(2, "recover", "1001"), "the receiver answered 500")

	term.Receiver.Answer(0)
	term.Inject(sandbox.TestWebhook, 1, sandbox.Hang)
	interrupted := term.start("recover", "1001")
	interrupted.interrupt()
	interrupted.await("Interrupted")
	assert.Equal(t, 1, <-interrupted.exitCode)
}

func TestRecoverPointsADisabledWebhookToReplay(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Disable()
	assert.Regexp(t, `(?s)is disabled.*replace the webhook.*replay -since 20\S+ -events card.published -to http://127\S+/sursa`, term.run(2, "recover", "1001"))
	assert.Zero(t, acc.Writes(term.Requests()))
}
