package delivery_test

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestHealthFollowsAnOutage(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register(acc.HookURL)
	w.Receiver.Hold(w.Webhook().Secrets[0])
	step := func(arguments string, before func(), want string) resource.TestStep {
		return resource.TestStep{
			PreConfig: before,
			Config: `data "sursa_webhook_health" "h" {` + arguments + `}
locals { w = data.sursa_webhook_health.h.webhooks["1001"] }
output "found" {
  value = [data.sursa_webhook_health.h.healthy, local.w.healthy, local.w.status, local.w.queued, local.w.exhausted,
    local.w.failing_since != null, local.w.last_status_code, local.w.last_error, local.w.last_success_at != null, local.w.truncated]
}`,
			ConfigStateChecks: append(outputIs(t, w, want), w.Then(func(s acc.State) { assert.NotContains(t, s.All(), "card.published") })...),
		}
	}
	deliver := func(status int, span time.Duration) func() {
		return func() {
			w.Receiver.Answer(status)
			w.PublishCard()
			w.Advance(span)
		}
	}
	w.Run([]resource.TestStep{
		step("", nil, `[true,true,"active",0,0,false,null,null,false,false]`),
		step(`webhook_ids = [" 1001", "1001"]`, deliver(0, 0), `[true,true,"active",0,0,false,200,null,true,false]`),
		step("", deliver(503, 0), `[false,false,"active",1,0,true,503,null,true,false]`),
		step("", deliver(503, 4*acc.Day), `[false,false,"paused",1,1,true,503,null,true,false]`),
		step(`created_since = "1h"`, nil, `[false,false,"paused",1,0,true,503,null,true,false]`),
	})
}

func TestHealthNamesTheProblemAndTheEventInTheWay(t *testing.T) {
	p := acc.NewProject(t)
	p.Register(acc.HookURL)
	p.ByHand("PATCH", "/1001", `{"description":"Search"}`)
	p.RotateByHand()
	exhausted, queued := p.Pause()
	p.Config(`
data "sursa_webhook_health" "h" {
  webhook_ids      = ["1001", "404"]
  ignore_event_ids = ["`+exhausted+`"]
}
data "sursa_webhook" "w" { id = "1001" }
locals { w = data.sursa_webhook_health.h.webhooks["1001"] }
output "found" {
  value = [local.w.problem, local.w.description, local.w.blocking_event_id, local.w.exhausted, local.w.oldest_queued_at != null,
    timecmp(local.w.secret_issued_at, data.sursa_webhook.w.created_at), local.w.secret_issued_at == data.sursa_webhook.w.secret_issued_at,
    data.sursa_webhook.w.previous_secret_expires_at, data.sursa_webhook_health.h.webhooks["404"].problem]
}`).Do("apply", "-auto-approve")
	assert.Equal(t, `["paused","Search","`+queued+`",0,true,1,true,null,"missing"]`, p.State().Output("found"))

	p.Inject(sandbox.ListDeliveries, sandbox.Always, sandbox.Status(500, ""))
	plan := p.Do("plan")
	assert.Contains(t, plan, "The health of a webhook is unknown")
	assert.Regexp(t, `"paused"\W+"unknown"`, plan) // the CLIs draw the change differently
}

func TestHealthOfNoWebhooksIsAnEmptyMap(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{{
		Config: `data "sursa_webhook_health" "h" { webhook_ids = [] }`,
		ConfigStateChecks: []statecheck.StateCheck{
			acc.Saved("data.sursa_webhook_health.h", "webhooks", knownvalue.MapSizeExact(0)),
			acc.Saved("data.sursa_webhook_health.h", "healthy", knownvalue.Bool(true)),
		},
	}})
	assert.Empty(t, w.Requests())
}
