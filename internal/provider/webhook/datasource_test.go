package webhook_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestWebhookDataSources(t *testing.T) {
	w := acc.NewWorld(t)
	first, second := w.Register(acc.HookURL), w.Register("https://other.example.com/")
	w.ByHand("PATCH", "/"+second, `{"events":["question.asked"],"description":"Q"}`)
	w.Run([]resource.TestStep{
		{Config: `data "sursa_webhook" "neither" {}`, ExpectError: acc.Error("one (and only one) of [id,url]")},
		{Config: `data "sursa_webhook" "a" { id = "404" }`, ExpectError: acc.Error(`No webhook has the id "404"`)},
		{
			Config: `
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
}`,
			ConfigStateChecks: w.Then(func(s acc.State) {
				assert.Equal(t, fmt.Sprintf(`["Q",%[1]q,[%[1]q,%[2]q],[%[1]q],[]]`, first, second), s.Output("found"))
				assert.NotContains(t, s.All(), "whsec_")
				assert.Empty(t, w.Warnings())
			}),
		},
	})
}

func TestADataSourceThatIsReadDuringApplyKeepsItsArgument(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register(acc.HookURL)
	w.Run([]resource.TestStep{{
		Config: `
resource "terraform_data" "first" {}
data "sursa_webhook" "by_url" {
  url        = "https://HOOKS.example.com:443/sursa"
  depends_on = [terraform_data.first]
}
data "sursa_webhook" "by_id" {
  id         = " 1001"
  depends_on = [terraform_data.first]
}
resource "terraform_data" "consumer" { input = [data.sursa_webhook.by_url.url, data.sursa_webhook.by_id.id] }`,
		ConfigStateChecks: w.Then(func(s acc.State) {
			assert.Equal(t, `["https://HOOKS.example.com:443/sursa"," 1001"]`, s.Text("terraform_data.consumer", "output"))
		}),
	}})
}

func TestAStatusFilterSaysWhenItMeetsAnUnknownStatus(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register(acc.HookURL)
	w.Inject(sandbox.ListWebhooks, sandbox.Always, sandbox.EditReply(func(row sandbox.Object) { row["status"] = []byte(`"suspended"`) }))
	w.Run([]resource.TestStep{{Config: `data "sursa_webhooks" "paused" { status = "paused" }`}})
	assert.Contains(t, w.Warnings(), `Sursa reports ["suspended"]`)
}

// The library's plans after the apply would read from a replica that is still behind.
func TestDataSourcesShowTheWritesOfTheirOwnApply(t *testing.T) {
	p := acc.NewProject(t, acc.Playing("lagging-reads"))
	for _, path := range []string{"/a", "/b"} {
		p.Config(webhookAt(acc.HookURL+path, "")+`
data "sursa_webhook" "one" { id = sursa_webhook.w.id }
data "sursa_webhooks" "all" { depends_on = [sursa_webhook.w] }
output "found" { value = concat([data.sursa_webhook.one.url], data.sursa_webhooks.all.webhooks[*].url) }`).Do("apply", "-auto-approve")
		assert.Equal(t, fmt.Sprintf("[%q,%[1]q]", acc.HookURL+path), p.State().Output("found"))
		p.Advance(time.Minute)
	}
}
