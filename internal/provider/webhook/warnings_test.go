package webhook_test

import (
	"net/http"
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
	assert.Contains(t, output, "had 17 queued deliveries")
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
	assert.Contains(t, output, "secret and queue to another host")
	assert.Contains(t, output, "(b.example.com) moves to c.example.com")
	assert.Contains(t, output, "makes a webhook the duplicate of another")

	assert.NotContains(t, p.Config(strings.Replace(fleet(`["a", "b", "c"]`), ".com/", ".com/v2", 1)).Do("plan"), "Warning", "a new path is neither")
}

func TestARotationElsewhereWarnsOnceAndChangesNothingForConsumers(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.WebhookWith("") + strings.Replace(acc.ToReceiver, acc.Rotation, acc.Webhook, 1)).Apply()
	held := p.Receiver.Held()
	p.Advance(time.Minute)
	p.RotateByHand()
	output := p.Apply()
	assert.Contains(t, output, "The secret attribute of a webhook is outdated")
	assert.Contains(t, output, "0 added, 0 changed, 0 destroyed")
	assert.Equal(t, held, p.State().Text(acc.Webhook, "secret"))
	assert.NotContains(t, p.PlanIsEmpty(), "Warning")
}

func TestAFleetWithRotationsIsCreatedRotatedAndDestroyedWithoutAWarning(t *testing.T) {
	p := acc.NewProject(t)
	// Each write takes long enough for the first webhook to be far older than its rotation.
	slowly := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		p.Clock.RealSpan(200 * time.Millisecond)
		next.ServeHTTP(w, r)
	}
	p.Inject(sandbox.CreateWebhook, sandbox.Always, slowly)
	fleet := func(trigger string) string {
		return manyWebhooks(49) + `
resource "sursa_webhook_secret_rotation" "r" {
  count      = 49
  webhook_id = sursa_webhook.w[count.index].id
  triggers   = { n = "` + trigger + `" }
}`
	}
	assert.NotContains(t, p.Config(fleet("1")).Apply(), "Warning")
	assert.NotContains(t, p.Config(fleet("2")).Apply(), "Warning")
	assert.NotContains(t, p.Destroy(), "Warning")
}
