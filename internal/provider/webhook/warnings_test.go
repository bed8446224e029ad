package webhook_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestDestroyingOrReplacingSaysWhatIsLost(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.WebhookWith("")).Apply()
	p.Receiver.Hold(p.Webhook().Secrets[0])
	p.PublishCard()
	p.Advance(0)
	p.Requests()
	assert.NotContains(t, p.Destroy(), "Warning", "everything was delivered")
	assert.Equal(t, 1, p.Requests()[sandbox.ListDeliveries])

	p.Apply()
	since := p.Now().Add(-time.Minute).Format("2006-01-02T")
	for range 17 {
		p.PublishCard() // which the receiver refuses, since it has the old webhook's secret
	}
	p.Advance(0)
	output := p.Apply("-replace=" + acc.Webhook)
	assert.Contains(t, output, "had 17 queued and 0 exhausted deliveries")
	assert.Regexp(t, `terraform-provider-sursa replay -since `+since+`\S+ -events card.published -to URL`, output)

	p.Pause()
	assert.Contains(t, p.Do("plan", "-destroy"), "This plan destroys a webhook that has undelivered events")
	p.Inject(sandbox.ListDeliveries, 1, sandbox.Status(403, ""))
	assert.Contains(t, p.Destroy(), "Deliveries may have been lost")
}

func TestURLsThatShiftUnderCountAreWarnedOf(t *testing.T) {
	p := acc.NewProject(t)
	fleet := func(hosts string) string {
		return "locals { hosts = " + hosts + " }" + webhookAt("https://${local.hosts[count.index]}.example.com/", "count = length(local.hosts)")
	}
	p.Config(fleet(`["a", "b", "c"]`)).Apply()
	output := p.Config(fleet(`["a", "c"]`)).Do("plan")
	assert.Contains(t, output, "will deliver to another host")
	assert.Contains(t, output, "(b.example.com) moves to c.example.com")
	assert.Contains(t, output, "makes a webhook the duplicate of another")

	assert.NotContains(t, p.Config(strings.Replace(fleet(`["a", "b", "c"]`), ".com/", ".com/v2", 1)).Do("plan"), "Warning", "a new path is neither")
}

func TestARotationElsewhereWarnsInEveryPlanAndChangesNothingForConsumers(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.WebhookWith("") + strings.Replace(acc.ToReceiver, acc.Rotation, acc.Webhook, 1)).Apply()
	held := p.Receiver.Held()
	p.RotateByHand()
	output := p.Apply()
	assert.Contains(t, output, "stores a secret that Sursa has replaced")
	assert.Contains(t, output, "0 added, 0 changed, 0 destroyed")
	assert.Equal(t, held, p.State().Text(acc.Webhook, "secret"))
	assert.Contains(t, p.PlanIsEmpty(), "store_secret = false")
	assert.NotContains(t, p.Config(acc.WebhookWith("store_secret = false")).Apply(), "Warning")
}

func TestAFleetWithRotationsIsRotatedAndDestroyedWithoutAWarning(t *testing.T) {
	p := acc.NewProject(t)
	fleet := func(trigger string) string {
		return webhookAt("https://hooks.example.com/${count.index}", "count = 15\nstore_secret = false") + `
resource "sursa_webhook_secret_rotation" "r" {
  count      = 15
  webhook_id = sursa_webhook.w[count.index].id
  triggers   = { n = "` + trigger + `" }
}`
	}
	assert.NotContains(t, p.Config(fleet("1")).Apply(), "Warning")
	assert.NotContains(t, p.Config(fleet("2")).Apply(), "Warning")
	assert.NotContains(t, p.Destroy(), "Warning")
}

func TestThePlanThatMakesADeletedWebhookAgainSaysWhatWasMissed(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.WebhookWith("")).Do("apply", "-auto-approve")
	p.DeleteByHand()
	plan := p.Do("plan")
	assert.Contains(t, plan, "Events since then did not reach its receiver")
	assert.Regexp(t, `terraform-provider-sursa replay -since \S+ -events card.published -to URL`, plan)
}

func TestOnlyThePlanThatSetsAMisspeltTypeWarns(t *testing.T) {
	p := acc.NewProject(t)
	subscribing := func(events string) string { return strings.Replace(acc.WebhookWith(""), `"card.published"`, events, 1) }
	assert.Contains(t, p.Config(subscribing(`"card.publised"`)).Do("apply", "-auto-approve"), `misspelling of "card.published"`)
	assert.NotContains(t, p.Config(subscribing(`"card.publised", "card.unpublished"`)).Do("plan"), "Warning")
}

func TestAPatternThatSursaExpandsSettlesAndStillShowsDrift(t *testing.T) {
	p := acc.NewProject(t, acc.Playing("expanded-patterns"))
	assert.Contains(t, p.Config(strings.Replace(acc.WebhookWith(""), "card.published", "card.*", 1)).Apply(), "in its own spelling")
	p.ByHand("PATCH", "/1001", `{"events":["card.published"]}`)
	assert.Contains(t, p.Apply(), "1 changed")
	assert.Len(t, p.Webhook().Events, 4)
}

func TestAStatusInUpperCaseIsResumed(t *testing.T) {
	p := acc.NewProject(t, acc.Playing("upper-case-statuses"))
	p.Config(acc.WebhookWith("resume_when_paused = true")).Do("apply", "-auto-approve")
	p.Pause()
	p.Apply()
	assert.Equal(t, "active", p.Webhook().Status)
}

func TestWhatSursaCouldNotTakeOrGiveBack(t *testing.T) {
	p := acc.NewProject(t)
	assert.Contains(t, p.Config(acc.WebhookWith(`description = "`+strings.Repeat("<", 300_000)+`"`)).Fails("validate"), "must be at most 131072")
	p.Inject(sandbox.CreateWebhook, 1, sandbox.EditRequest(func(body sandbox.Object) { body["url"] = []byte(`"https://unresolved"`) }))
	assert.Contains(t, p.Config(acc.WebhookWith("")).ApplyFails(), "If this same apply made the host")
}

func TestReplacingAWebhookSaysThatItsReceiverNeedsTheNewSecret(t *testing.T) {
	p := acc.NewProject(t)
	for _, order := range []string{"", "allow_duplicate = true\nlifecycle { create_before_destroy = true }"} {
		assert.NotContains(t, p.Config(acc.WebhookWith(order)).Apply(), "Warning")
		assert.Equal(t, 1, strings.Count(p.Apply("-replace="+acc.Webhook), "needs the new secret"))
	}
	assert.NotContains(t, p.Destroy(), "Warning")
}

func TestAResumeThatFailsIsSavedAsPaused(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.WebhookWith("resume_when_paused = true")).Apply()
	p.Pause()
	p.Inject(sandbox.ResumeWebhook, 1, sandbox.Status(403, ""))
	assert.Contains(t, p.ApplyFails(), "Could not resume")
	assert.Equal(t, "paused", p.State().Text(acc.Webhook, "status"))
}
