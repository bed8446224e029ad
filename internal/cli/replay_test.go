package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

func TestReplayKeepsOrderAndBytes(t *testing.T) {
	term := newTerminal(t)
	term.env["SURSA_WEBHOOK_SECRET"] = term.Receiver.Held()
	term.PublishCard()
	term.Advance(3 * acc.Day)
	var want []string
	for range 450 {
		want = append(want, term.Publish(sandbox.Event{Type: "card.updated", Data: []byte("{\"n\":1.10,\"t\":\"e\u0301<>\"}")}))
		term.Publish(sandbox.Event{Type: "question.asked"})
	}
	term.Advance(2 * time.Hour)
	term.PublishCard()

	args := []string{"replay", "-since", "2d", "-until", "1h", "-events", " Card.*, x.y", "-to", term.ReceiverURL}
	assert.Contains(t, term.run(0, append(args, "-dry-run")...), want[449]+"  card.updated\nWould replay 450 events")
	require.Empty(t, term.Receiver.Events())
	assert.Contains(t, term.run(0, args...), "Replayed 450 events")
	assert.Equal(t, want, term.Receiver.Events())
	_, inTheFeed := term.Admin("GET", "/v1/webhook-events/"+want[0], "")
	assert.Equal(t, strings.TrimSpace(string(inTheFeed)), term.Receiver.Bodies()[0])
	assert.Contains(t, term.run(0, "replay", "-since", "45d", "-dry-run"), "The feed keeps 30 days")
	assert.Contains(t, term.run(0, "replay", "-since", "1d", "-events", "card.publised", "-dry-run"), "Nothing in the feed matches")
}

func TestReplayForAWebhookTakesItsTypesAndPayloadAndSkipsWhatArrived(t *testing.T) {
	term := newTerminal(t)
	tooEarly := term.Publish(sandbox.Event{Type: "card.published", Data: []byte(`{"title":"private"}`)})
	term.withWebhook().ByHand("PATCH", "/1002", `{"payload":"thin"}`)
	delivered := term.PublishCard()
	term.Publish(sandbox.Event{Type: "card.archived"})
	term.Advance(0)

	term.run(0, "replay", "-since", "1h", "-webhook", acc.HookURL, "-to", term.ReceiverURL)
	assert.Equal(t, []string{delivered, tooEarly}, term.Receiver.Events())
	assert.Regexp(t, `^\{"id":"`+tooEarly+`",.*"object":\{"type":"card","id":"c1"\},"payload":"thin"\}$`, term.Receiver.Bodies()[1])

	term.run(0, "replay", "-after", tooEarly, "-webhook", "1002", "-include-delivered", "-to", term.ReceiverURL)
	assert.Equal(t, []string{delivered, tooEarly, delivered}, term.Receiver.Events())
}

func TestReplayStopsAtARefusalAndSaysHowToGoOn(t *testing.T) {
	term := newTerminal(t)
	term.env["SURSA_WEBHOOK_SECRET"] = term.Receiver.Held()
	var want []string
	for range 3 {
		term.Advance(time.Minute)
		want = append(want, term.PublishCard())
	}
	var followed, isFixed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, fmt.Sprint(r.Header), term.APIKey())
		if r.Header.Get("X-KB-Event-Id") == want[1] && !isFixed.Load() {
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
			return
		}
		term.Receiver.ServeHTTP(w, r)
	}))
	defer receiver.Close()

	output := term.run(2, "replay", "-since", "1h", "-to", receiver.URL+"/t0ken")
	assert.Contains(t, output, "at "+want[1]+", the receiver answered 307")
	assert.Contains(t, output, "redirecting to "+elsewhere.URL+", and redirects are not followed")
	assert.NotContains(t, output, "t0ken")
	assert.False(t, followed.Load())

	isFixed.Store(true)
	_, after, _ := strings.Cut(output, "with -after ")
	term.run(0, "replay", "-since", "1h", "-after", after, "-to", receiver.URL)
	assert.Equal(t, want, term.Receiver.Events())

	receiver.Close()
	output = term.run(2, "replay", "-since", "1h", "-to", receiver.URL+"/t0ken")
	assert.Equal(t, 3, strings.Count(output, "trying again"))
	assert.NotContains(t, output, "t0ken")
}

func TestReplayHonoursRetryAfterAndSignsAnew(t *testing.T) {
	term := newTerminal(t)
	term.env["SURSA_WEBHOOK_SECRET"] = term.Receiver.Held()
	term.PublishCard()
	pauses, timestamps := make(chan string, 2), make(chan int, 3)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		timestamp, _ := strconv.Atoi(r.Header.Get("webhook-timestamp"))
		timestamps <- timestamp
		if len(pauses) > 0 {
			w.Header().Set("Retry-After", <-pauses)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	defer receiver.Close()

	pauses <- "120"
	term.run(0, "replay", "-since", "1h", "-to", receiver.URL)
	first := <-timestamps
	assert.GreaterOrEqual(t, <-timestamps-first, 120)

	pauses <- "3600"
	assert.Contains(t, term.run(2, "replay", "-since", "1h", "-to", receiver.URL), "asks for a pause of 1h0m0s")
}

// stillClock lets listen poll without a pause, and without time running away from the signatures.
type stillClock struct{ transport.SystemClock }

func (stillClock) RealSpan(time.Duration) time.Duration { return 0 }

func TestListenPostsEachNewEventOnce(t *testing.T) {
	term := newTerminal(t)
	term.clock = stillClock{}
	term.PublishCard()
	listening := term.start("listen", "-to", term.ReceiverURL, "-events", "card.published")
	words := strings.Fields(listening.await("Signing with this secret"))
	term.Receiver.Hold(words[len(words)-1])
	listening.await("Listening")

	term.Inject(sandbox.ListEvents, 6, sandbox.Status(503, ""))
	listening.await("will try again")
	var burst []string
	for range 5000 {
		burst = append(burst, term.PublishCard())
		term.Publish(sandbox.Event{Type: "question.asked"})
	}
	assert.Contains(t, listening.await(burst[len(burst)-1]), "answered 200")
	term.Advance(acc.Day)
	burst = append(burst, term.PublishCard())
	listening.await(burst[len(burst)-1])

	listening.interrupt()
	listening.await("run the same command with -after ")
	assert.Zero(t, <-listening.exitCode)
	assert.Equal(t, burst, term.Receiver.Events())
	assert.Equal(t, term.Receiver.Held()+"\n", term.run(0, "listen", "-print-secret"), "a restart keeps the secret")
	term.env["SURSA_API_KEY"] = term.AddAPIKey()
	assert.NotContains(t, term.run(0, "listen", "-print-secret"), term.Receiver.Held())
}

func TestListenPostsAnEventThatReachesTheFeedLateAndGoesOnAfterARefusal(t *testing.T) {
	term := newTerminal(t)
	term.clock = stillClock{}
	term.env["SURSA_WEBHOOK_SECRET"] = term.Receiver.Held()
	var isHidden atomic.Bool
	isHidden.Store(true)
	term.Inject(sandbox.ListEvents, sandbox.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if isHidden.Load() {
			r.URL.RawQuery += "&type=card.*"
		}
		next.ServeHTTP(w, r)
	})
	listening := term.start("listen", "-to", term.ReceiverURL)
	listening.await("Listening")
	late := term.Publish(sandbox.Event{Type: "question.asked"})
	for range 300 {
		term.PublishCard()
	}
	listening.await(term.PublishCard())
	isHidden.Store(false)
	term.Advance(time.Minute) // to the next sweep
	listening.await(late)

	term.Receiver.Answer(http.StatusBadRequest)
	listening.await("replay " + term.PublishCard() + " -to " + term.ReceiverURL)
	term.Receiver.Answer(0)
	assert.Contains(t, listening.await(term.PublishCard()), "answered 200")
}

func TestListenWithoutAReceiverPrintsAWebhooksEvents(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.clock = stillClock{}
	term.ByHand("PATCH", "/1001", `{"payload":"thin"}`)
	term.Publish(sandbox.Event{Type: "card.archived"})
	earlier := term.PublishCard()
	listening := term.start("listen", "-webhook", "1001", "-since", "1h")
	assert.Regexp(t, `^\{"id":"`+earlier+`",.*"payload":"thin"\}$`, listening.await("evt_"))
}
