package delivery_test

import (
	"maps"
	"net/http"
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
	// Each step names what differs from a webhook that has had no event.
	type health = map[string]any
	step := func(arguments string, before func(), differences health) resource.TestStep {
		want := health{
			"all_healthy": true, "healthy": true, "status": "active", "queued": 0, "exhausted": 0,
			"is_failing": false, "last_status_code": nil, "last_error": nil, "has_succeeded": false, "truncated": false,
		}
		maps.Copy(want, differences)
		return resource.TestStep{
			PreConfig: before,
			Config: `data "sursa_webhook_health" "h" {` + arguments + `}
locals { w = data.sursa_webhook_health.h.webhooks["1001"] }
output "found" {
  value = merge({ for name in ["healthy", "status", "queued", "exhausted", "last_status_code", "last_error", "truncated"] : name => local.w[name] }, {
    all_healthy   = data.sursa_webhook_health.h.healthy
    is_failing    = local.w.failing_since != null
    has_succeeded = local.w.last_success_at != null
  })
}`,
			ConfigStateChecks: append(outputIs(t, w, acc.JSON(t, want)), w.Then(func(s acc.State) { assert.NotContains(t, s.All(), "card.published") })...),
		}
	}
	failing := func(status string, exhausted int) health {
		return health{
			"all_healthy": false, "healthy": false, "status": status, "queued": 1, "exhausted": exhausted,
			"is_failing": true, "last_status_code": 503, "has_succeeded": true,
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
		step("", nil, nil),
		step(`webhook_ids = [" 1001", "1001"]`, deliver(0, 0), health{"last_status_code": 200, "has_succeeded": true}),
		step("", deliver(503, 0), failing("active", 0)),
		step("", deliver(503, 4*acc.Day), failing("paused", 1)),
		step(`created_since = "1h"`, nil, failing("paused", 0)),
		step(`ignore_event_ids = ["1001"]`, nil, failing("paused", 1)),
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

func TestDataSourcesShowWhatChangedDuringALongApply(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.Triggered("1")).Apply()
	p.Inject(sandbox.RotateSecret, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(w, r)
		p.Disable()
		p.Clock.RealSpan(time.Minute)
	})
	p.Config(acc.Triggered("2")+`
data "sursa_webhook_health" "h" {
  webhook_ids = ["1001"]
  depends_on  = [`+acc.Rotation+`]
}
data "sursa_webhook" "w" {
  id         = "1001"
  depends_on = [`+acc.Rotation+`]
}
output "found" { value = [data.sursa_webhook_health.h.healthy, data.sursa_webhook.w.status] }`).Do("apply", "-auto-approve")
	assert.Equal(t, `[false,"disabled"]`, p.State().Output("found"))
}
