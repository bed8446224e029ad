package acceptance

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func asJSON[T any](t *testing.T, value T) string {
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

func TestWebhookDataSources(t *testing.T) {
	p := newProject(t)
	first, second := p.register(hookURL), p.register("https://other.example.com/")
	p.admin("PATCH", "/"+second, `{"events":["question.asked"],"description":"Q"}`)
	p.config(`
data "sursa_webhook" "by_id" { id = "` + second + `" }
data "sursa_webhook" "by_url" { url = "https://HOOKS.example.com/sursa" }
data "sursa_webhooks" "all" {}
data "sursa_webhooks" "cards" {
  status = " Active"
  event  = "card.*"
}
data "sursa_webhooks" "none" { status = "paused" }
output "found" {
  value = [data.sursa_webhook.by_id.description, data.sursa_webhook.by_url.id,
    data.sursa_webhooks.all.webhooks[*].id, data.sursa_webhooks.cards.webhooks[*].id, data.sursa_webhooks.none.webhooks]
}`).apply()
	assert.Equal(t, fmt.Sprintf(`["Q",%[1]q,[%[1]q,%[2]q],[%[1]q],[]]`, first, second), p.output("found"))
	assert.NotContains(t, p.read("terraform.tfstate"), "whsec_")
}

func TestEventsAreReadWholeWithTheirFilters(t *testing.T) {
	p := newProject(t)
	p.publish()
	p.Advance(2 * day)
	since := p.Now().Format(time.DateOnly)
	var cards []string
	for range 450 {
		cards = append(cards, p.publish())
		p.Publish(sandbox.Event{Type: "question.asked"})
	}
	slices.Reverse(cards)
	p.config(`
data "sursa_webhook_events" "cards" {
  type          = " Card.* "
  created_since = "`+since+`"
}
output "ids" { value = data.sursa_webhook_events.cards.events[*].id }`).run("apply", "-auto-approve")
	assert.Equal(t, asJSON(t, cards), p.output("ids"))
	assert.Equal(t, "false", p.state("data.sursa_webhook_events.cards").text("truncated"))
	assert.Equal(t, 3, p.Requests()[sandbox.AnyRoute], "one request per 200 matches")
	p.planIsEmpty()

	p.config(`
data "sursa_webhook_events" "two" { limit = 2 }
data "sursa_webhook_events" "none" { type = "*.deleted" }
output "found" { value = [length(data.sursa_webhook_events.two.events), data.sursa_webhook_events.two.truncated, data.sursa_webhook_events.none.events] }`).apply()
	assert.Equal(t, `[2,true,[]]`, p.output("found"))
}

func TestEventDataIsExact(t *testing.T) {
	p := newProject(t)
	const data = `{"big":123456789012345678901234567890,"price":1.10,"text":"Știință <&> 日本語 🙂"}`
	plain := p.Publish(sandbox.Event{Type: "card.updated", Object: []byte(`{"type":"card","id":9007199254740993}`), Data: []byte(data)})
	decomposed := p.Publish(sandbox.Event{Type: "card.updated", Data: []byte("{\"text\":\"e\u0301🙂\"}")})
	p.config(fmt.Sprintf("data \"sursa_webhook_event\" \"plain\" { id = %q }\ndata \"sursa_webhook_event\" \"decomposed\" { id = %q }", plain, decomposed)).apply()

	event := p.state("data.sursa_webhook_event.plain")
	assert.Equal(t, data, event.text("data")) //nolint:testifylint // the very bytes matter
	assert.Equal(t, "9007199254740993", event.text("object_id"))
	assert.JSONEq(t, "{\"text\":\"e\u0301🙂\"}", p.state("data.sursa_webhook_event.decomposed").text("data"))
}

func TestDeliveriesWithTheirAttempts(t *testing.T) {
	p := newProject(t)
	id := p.register(hookURL)
	p.receiver.hold(p.webhook().Secrets[0])
	for range 250 {
		p.publish()
	}
	p.Advance(0)
	p.receiver.answer(http.StatusBadGateway)
	failing := p.publish()
	p.Advance(2 * time.Minute)
	p.config(strings.ReplaceAll(`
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
}`, "ID", id)).apply()
	assert.Equal(t, `[251,[],false,[["`+failing+`",251,true,[1,2],[502,502]]]]`, p.output("found"))
}

func TestDataSourceErrorsNameTheArgument(t *testing.T) {
	p := newProject(t)
	output := p.config(`
data "sursa_webhook_events" "a" { created_since = "01/02/2027" }
data "sursa_webhook_events" "b" { created_since = "2027-01-02T10:00:00" }
data "sursa_webhook" "neither" {}
data "sursa_webhook_deliveries" "c" {
  webhook_id = "1"
  status     = "failed"
}`).fails("plan")
	assert.Equal(t, 2, strings.Count(output, "Invalid created_since"))
	assert.Contains(t, output, `"failed" is not one of pending, retrying, succeeded, exhausted`)
	assert.Contains(t, output, "Invalid status")
	assert.Contains(t, output, "one (and only one) of [url]")

	output = p.config(`
data "sursa_webhook" "a" { id = "404" }
data "sursa_webhook_event" "b" { id = "evt_404?x=1" }
data "sursa_webhook_deliveries" "c" { webhook_id = "404" }`).fails("plan")
	for _, want := range []string{`No webhook has the id "404"`, "/v1/webhook-events/evt_404%3Fx=1", "Check id,", "Check webhook_id,"} {
		assert.Contains(t, output, want)
	}
}

func TestBrokenPagingIsAnErrorNotAShortResult(t *testing.T) {
	p := newProject(t)
	for range 201 {
		p.publish()
	}
	p.Inject(sandbox.ListEvents, sandbox.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.URL.RawQuery = "limit=200"
		next.ServeHTTP(w, r)
	})
	assert.Contains(t, p.config(`data "sursa_webhook_events" "all" {}`).fails("plan"), `assumption "paging"`)
}
