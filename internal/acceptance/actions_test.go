package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestOutageIsFoundAndRepaired(t *testing.T) {
	needs(t, actions)
	p := newProject(t)
	p.config(example(t, "guides/monitoring/main.tf"))
	p.write("repair.tf", example(t, "guides/monitoring/repair.tf"))
	p.apply()
	p.receiver.hold(p.webhook().Secrets[0])
	before := p.publish()
	p.Advance(0)
	assert.NotContains(t, p.planIsEmpty(), "Warning")

	exhausted, queued := p.pause()
	later := p.publish()
	output := p.run("plan")
	assert.Contains(t, output, "Check block assertion failed")
	assert.Contains(t, output, "The webhook is paused")
	assert.Contains(t, output, "Sursa gave up on: "+exhausted)
	assert.Contains(t, output, `status = "paused" -> "active"`)
	require.Equal(t, []string{before}, p.receiver.events())

	p.apply()
	p.Advance(0)
	require.Equal(t, []string{before, queued, later}, p.receiver.events())
	assert.Contains(t, p.apply("-invoke=action.sursa_webhook_redeliver.missed"), "(1 of 1)")
	p.Advance(0)
	assert.Equal(t, []string{before, queued, later, exhausted}, p.receiver.events())
	assert.NotContains(t, p.planIsEmpty(), "Warning")
}

func actionOn(kind, arguments string) string {
	return fmt.Sprintf("\naction \"sursa_webhook_%s\" \"a\" {\n  config {\n    webhook_id = sursa_webhook.w.id\n    %s\n  }\n}", kind, arguments)
}

func TestTestAndResumeActions(t *testing.T) {
	needs(t, actions)
	p := newProject(t)
	p.config(rotationWith("") + toReceiver + actionOn("test", "") + actionOn("resume", "")).apply()
	const test, resume = "-invoke=action.sursa_webhook_test.a", "-invoke=action.sursa_webhook_resume.a"
	assert.Contains(t, p.apply(test), "The receiver answered 200")
	assert.Len(t, p.receiver.events(), 1)
	assert.Contains(t, p.apply(resume), "is not paused")

	_, queued := p.pause()
	assert.Contains(t, p.apply(resume), "Resumed webhook")
	p.Advance(0)
	assert.Contains(t, p.receiver.events(), queued)

	p.receiver.answer(http.StatusGone)
	assert.Contains(t, p.applyFails(test), "The receiver answered 410")
	p.publish()
	p.Advance(0)
	assert.Contains(t, p.applyFails(resume), "only a new webhook gets deliveries again")
}

func TestRedeliverKeepsTheGivenOrderAndStopsAtARefusal(t *testing.T) {
	needs(t, actions)
	p := newProject(t, sandbox.Options{StringIDs: true})
	base := rotationWith("") + toReceiver
	p.config(base).apply()
	first, second := p.publish(), p.publish()
	p.Advance(0)
	output := p.config(base + actionOn("redeliver", `delivery_ids = concat(data.sursa_webhook_deliveries.d.deliveries[*].id, ["nope"])`) + `
data "sursa_webhook_deliveries" "d" { webhook_id = sursa_webhook.w.id }`).applyFails("-invoke=action.sursa_webhook_redeliver.a")
	p.Advance(0)
	assert.Equal(t, []string{first, second, second, first}, p.receiver.events())
	assert.Equal(t, 2, strings.Count(output, "Queued delivery"))
	assert.Contains(t, output, "Stopped at delivery nope (3 of 3)")
}
