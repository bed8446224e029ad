package delivery_test

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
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
			ConfigStateChecks: append(outputIs(t, w, want), w.Then(func(s acc.State) { assert.NotContains(t, s.All(), "evt_") })...),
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
