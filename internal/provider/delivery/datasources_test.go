package delivery_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestMain(m *testing.M) { acc.Main(m) }

func outputIs(t *testing.T, w *acc.World, want string) []statecheck.StateCheck {
	return w.Then(func(s acc.State) { assert.Equal(t, want, s.Output("found")) })
}

func TestEventsAreReadWholeWithTheirFilters(t *testing.T) {
	w := acc.NewWorld(t)
	w.PublishCard()
	w.Advance(2 * acc.Day)
	since := w.Now().Format(time.DateOnly)
	var cards []string
	for range 450 {
		cards = append(cards, w.PublishCard())
		w.Publish(sandbox.Event{Type: "question.asked"})
	}
	slices.Reverse(cards)
	w.Run([]resource.TestStep{
		{
			Config: `
data "sursa_webhook_events" "cards" {
  type          = " Card.* "
  created_since = "` + since + `"
}
output "ids" { value = data.sursa_webhook_events.cards.events[*].id }`,
			ConfigStateChecks: w.Then(func(s acc.State) {
				assert.Equal(t, acc.JSON(t, cards), s.Output("ids"))
				assert.Equal(t, 3, w.Requests()[sandbox.AnyRoute], "one request per 200 matches")
			}, acc.Saved("data.sursa_webhook_events.cards", "truncated", knownvalue.Bool(false))),
		},
		{
			Config: `
data "sursa_webhook_events" "two" { limit = 2 }
data "sursa_webhook_events" "none" { type = "*.deleted" }
data "sursa_webhook_events" "recent" { created_since = " 1 D" }
locals { two = data.sursa_webhook_events.two }
output "found" {
  value = [length(local.two.events), local.two.truncated, data.sursa_webhook_events.none.events, length(data.sursa_webhook_events.recent.events)]
}`,
			ConfigStateChecks: outputIs(t, w, `[2,true,[],900]`),
		},
	})
	assert.Empty(t, w.Warnings())
}

func TestEventDataIsExact(t *testing.T) {
	w := acc.NewWorld(t)
	const data = `{"big":123456789012345678901234567890,"price":1.10,"text":"Știință <&> 日本語 🙂"}`
	plain := w.Publish(sandbox.Event{Type: "card.updated", Object: []byte(`{"type":"card","id":9007199254740993}`), Data: []byte(data)})
	decomposed := w.Publish(sandbox.Event{Type: "card.updated", Data: []byte("{\"text\":\"e\u0301🙂\"}")})
	w.Run([]resource.TestStep{{
		Config: fmt.Sprintf("data \"sursa_webhook_event\" \"plain\" { id = %q }\ndata \"sursa_webhook_event\" \"decomposed\" { id = %q }", plain, decomposed),
		ConfigStateChecks: w.Then(
			func(s acc.State) {
				assert.JSONEq(t, "{\"text\":\"e\u0301🙂\"}", s.Text("data.sursa_webhook_event.decomposed", "data"))
			},
			acc.Saved("data.sursa_webhook_event.plain", "data", knownvalue.StringExact(data)),
			acc.Saved("data.sursa_webhook_event.plain", "object_id", knownvalue.StringExact("9007199254740993"))),
	}})
}

func TestDeliveriesWithTheirAttempts(t *testing.T) {
	w := acc.NewWorld(t)
	id := w.Register(acc.HookURL)
	w.Receiver.Hold(w.Webhook().Secrets[0])
	for range 250 {
		w.PublishCard()
	}
	w.Advance(0)
	w.Receiver.Answer(http.StatusBadGateway)
	failing := w.PublishCard()
	w.Advance(2 * time.Minute)
	w.Run([]resource.TestStep{{
		Config: strings.ReplaceAll(`
data "sursa_webhook_deliveries" "all" { webhook_id = "ID" }
data "sursa_webhook_deliveries" "failing" {
  webhook_id = "ID"
  status     = "RETRYING"
  event_type = "card.published"
  limit      = 1
}
data "sursa_webhook_deliveries" "none" {
  webhook_id    = "ID"
  created_since = "2100-01-01T00:00:00+02:00"
}
locals { failing = data.sursa_webhook_deliveries.failing }
output "found" {
  value = [length(data.sursa_webhook_deliveries.all.deliveries), data.sursa_webhook_deliveries.none.deliveries, local.failing.truncated,
    [for d in local.failing.deliveries : [d.event_id, d.sequence, d.next_attempt_at != null, d.attempts[*].number, d.attempts[*].status_code]]]
}`, "ID", id),
		ConfigStateChecks: outputIs(t, w, `[251,[],false,[["`+failing+`",251,true,[1,2],[502,502]]]]`),
	}})
}

func TestDataSourceErrorsNameTheArgument(t *testing.T) {
	w := acc.NewWorld(t)
	var steps []resource.TestStep
	for config, want := range map[string][]string{
		`"sursa_webhook_events" "a" { created_since = "01/02/2027" }`:                  {"Invalid created_since"},
		`"sursa_webhook_events" "a" { created_since = "2027-01-02T10:00:00" }`:         {"Invalid created_since"},
		`"sursa_webhook_health" "a" { created_since = "1 2d" }`:                        {"Invalid created_since"},
		"\"sursa_webhook_deliveries\" \"a\" {\nwebhook_id = 1\nstatus = \"failed\"\n}": {"Invalid status", `"failed" is not one of pending, retrying, succeeded, exhausted`},
		`"sursa_webhook_event" "a" { id = "evt_404?x=1" }`:                             {"/v1/webhook-events/evt_404%3Fx=1", "Check id,"},
		`"sursa_webhook_deliveries" "a" { webhook_id = "404" }`:                        {"Check webhook_id,"},
	} {
		steps = append(steps, resource.TestStep{Config: "data " + config, ExpectError: acc.Error(want...)})
	}
	w.Run(steps)
}

func TestBrokenPagingIsAnErrorNotAShortResult(t *testing.T) {
	w := acc.NewWorld(t)
	for range 201 {
		w.PublishCard()
	}
	w.Inject(sandbox.ListEvents, sandbox.Always, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		r.URL.RawQuery = "limit=200"
		next.ServeHTTP(rw, r)
	})
	w.Run([]resource.TestStep{{Config: `data "sursa_webhook_events" "all" {}`, ExpectError: acc.Error(`assumption "paging"`)}})
}

func TestWhatAFilterCannotSeeIsSaid(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register(acc.HookURL)
	w.PublishCard()
	w.Advance(0)
	w.Inject(sandbox.ListDeliveries, sandbox.Always, sandbox.EditReply(func(row sandbox.Object) { row["status"] = []byte(`"failed"`) }))
	says := func(want string) func() { return func() { assert.Contains(t, w.Warnings(), want) } }
	w.Run([]resource.TestStep{
		{Config: "data \"sursa_webhook_deliveries\" \"a\" {\nwebhook_id = 1001\nstatus = \"exhausted\"\n}", PostApplyFunc: says(`Sursa reports ["failed"]`)},
		{Config: `data "sursa_webhook_events" "a" { created_since = "45d" }`, PostApplyFunc: says("The feed keeps 30 days")},
		{Config: `data "sursa_webhook_events" "a" { created_since = "30d" }`, PostApplyFunc: func() { assert.Empty(t, w.Warnings()) }},
		{
			Config:            `data "sursa_webhook_health" "a" {}`,
			ConfigStateChecks: []statecheck.StateCheck{acc.Saved("data.sursa_webhook_health.a", "healthy", knownvalue.Bool(false))},
			PostApplyFunc:     says(`does not know: ["failed"]`),
		},
	})
}
