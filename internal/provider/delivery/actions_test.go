package delivery_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/config"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// Actions are invoked with a flag, and report by what the CLI prints, so these tests drive it directly.

func testdata(t *testing.T, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(content)
}

func TestOutageIsFoundAndRepairedStepByStep(t *testing.T) {
	acc.Needs(t, acc.Actions)
	p := acc.NewProject(t)
	p.Config(testdata(t, "by-hand.tf") + testdata(t, "repair.tf")).Apply()
	p.Receiver.Hold(p.Webhook().Secrets[0])
	before := p.PublishCard()
	p.Advance(0)
	assert.NotContains(t, p.PlanIsEmpty(), "Warning")

	exhausted, queued := p.Pause()
	later := p.PublishCard()
	output := p.Do("plan")
	assert.Contains(t, output, "Check block assertion failed")
	assert.Contains(t, output, "The webhook is paused")
	assert.Contains(t, output, "Sursa gave up on: "+exhausted)
	assert.Contains(t, output, `status = "paused" -> "active"`)
	require.Equal(t, []string{before}, p.Receiver.Events())

	p.Apply()
	p.Advance(0)
	require.Equal(t, []string{before, queued, later}, p.Receiver.Events())
	assert.Contains(t, p.Apply("-invoke=action.sursa_webhook_redeliver.missed"), "(1 of 1)")
	p.Advance(0)
	assert.Equal(t, []string{before, queued, later, exhausted}, p.Receiver.Events())
	assert.NotContains(t, p.PlanIsEmpty(), "Warning")
}

func TestTheFeedShowsWhatNeverArrived(t *testing.T) {
	w := acc.NewWorld(t)
	beforeTheWebhook := w.PublishCard()
	w.Run([]resource.TestStep{
		{Config: testdata(t, "by-hand.tf")},
		{
			PreConfig: func() {
				w.Receiver.Hold(w.Webhook().Secrets[0])
				w.PublishCard()
				w.Publish(sandbox.Event{Type: "card.archived"})
				w.Advance(0)
			},
			Config:            testdata(t, "by-hand.tf") + testdata(t, "feed.tf"),
			ConfigVariables:   config.Variables{"since": config.StringVariable(w.Now().Add(-time.Hour).Format(time.DateOnly))},
			ConfigStateChecks: w.Then(func(s acc.State) { assert.Equal(t, `["`+beforeTheWebhook+`"]`, s.Output("missed_events")) }),
		},
	})
}

func actionOn(kind, arguments string) string {
	return fmt.Sprintf("\naction \"sursa_webhook_%s\" \"a\" {\n  config {\n    webhook_id = sursa_webhook.w.id\n    %s\n  }\n}", kind, arguments)
}

func TestTestAndResumeActions(t *testing.T) {
	acc.Needs(t, acc.Actions)
	p := acc.NewProject(t)
	p.Config(acc.RotationWith("") + acc.ToReceiver + actionOn("test", "") + actionOn("resume", "")).Apply()
	const test, resume = "-invoke=action.sursa_webhook_test.a", "-invoke=action.sursa_webhook_resume.a"
	assert.Contains(t, p.Apply(test), "The receiver answered 200")
	assert.Len(t, p.Receiver.Events(), 1)
	assert.Contains(t, p.Apply(resume), "is not paused")

	_, queued := p.Pause()
	assert.Contains(t, p.Apply(resume), "Resumed webhook")
	p.Advance(0)
	assert.Contains(t, p.Receiver.Events(), queued)

	p.Receiver.Answer(http.StatusGone)
	assert.Contains(t, p.ApplyFails(test), "The receiver answered 410")
	p.Disable()
	assert.Contains(t, p.ApplyFails(resume), "only a new webhook gets deliveries again")
}

func TestRedeliverKeepsTheGivenOrderAndStopsAtARefusal(t *testing.T) {
	acc.Needs(t, acc.Actions)
	p := acc.NewProject(t, acc.Playing("string-ids"))
	base := acc.RotationWith("") + acc.ToReceiver
	p.Config(base).Apply()
	first, second := p.PublishCard(), p.PublishCard()
	p.Advance(0)
	output := p.Config(base + actionOn("redeliver", `delivery_ids = concat(data.sursa_webhook_deliveries.d.deliveries[*].id, ["nope"])`) + `
data "sursa_webhook_deliveries" "d" { webhook_id = sursa_webhook.w.id }`).ApplyFails("-invoke=action.sursa_webhook_redeliver.a")
	p.Advance(0)
	assert.Equal(t, []string{first, second, second, first}, p.Receiver.Events())
	assert.Equal(t, 2, strings.Count(output, "Queued delivery"))
	assert.Contains(t, output, "Stopped at delivery nope (3 of 3)")
}

func TestRecoverActionBringsEveryEvent(t *testing.T) {
	acc.Needs(t, acc.Actions)
	p := acc.NewProject(t)
	const invoke = "-invoke=action.sursa_webhook_recover.a"
	p.Config(acc.WebhookWith("") + actionOn("recover", `created_since = "5d"`)).Apply()
	exhausted, queued := p.Pause()
	p.Receiver.Answer(http.StatusServiceUnavailable)
	assert.Contains(t, p.ApplyFails(invoke), "The receiver answered 503")
	assert.Equal(t, "paused", p.Webhook().Status)

	p.Receiver.Answer(0)
	assert.Contains(t, p.Apply(invoke), "2 of 2 deliveries arrived")
	assert.Equal(t, []string{queued, exhausted}, p.Receiver.Events()[1:], "after the test event")
}

func TestRecoverAdvisesInTerraformsTermsAndCanGiveAnEventUp(t *testing.T) {
	acc.Needs(t, acc.Actions)
	p := acc.NewProject(t)
	p.Register(acc.HookURL)
	p.Receiver.Hold(p.Webhook().Secrets[0])
	p.Receiver.Answer(http.StatusRequestEntityTooLarge)
	refused := p.PublishCard()
	p.Advance(4 * acc.Day)
	p.Receiver.Answer(0)
	p.PublishCard()
	p.Advance(0)
	config := func(arguments string) string {
		return "action \"sursa_webhook_recover\" \"a\" {\nconfig {\nwebhook_id = 1001\n" + arguments + "\n}\n}"
	}
	const invoke = "-invoke=action.sursa_webhook_recover.a"
	output := p.Config(config("")).ApplyFails(invoke)
	assert.Contains(t, output, "answered 413")
	assert.Contains(t, output, `add "`+refused+`" to ignore_event_ids`)
	assert.NotContains(t, output, "-ignore")
	p.Config(config(`ignore_event_ids = ["`+refused+`"]`)).Do("apply", "-auto-approve", invoke)
	assert.Zero(t, p.Requests()[sandbox.Redeliver])
}
