package webhook_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestMain(m *testing.M) { acc.Main(m) }

var (
	updatesInPlace = plancheck.ExpectResourceAction(acc.Webhook, plancheck.ResourceActionUpdate)
	plansNothing   = acc.Plan(plancheck.ExpectEmptyPlan())
)

func webhookAt(url, arguments string) string {
	return strings.Replace(acc.WebhookWith(arguments), acc.HookURL, url, 1)
}

func TestUpdatesAreInPlaceAndKeepTheSecretKnown(t *testing.T) {
	w := acc.NewWorld(t)
	var created sandbox.Webhook
	secret := acc.Later(func() string { return created.Secrets[0] })
	moved := `
resource "sursa_webhook" "w" {
  url     = "https://hooks.example.com/moved"
  events  = ["card.updated", "brand_new.event-type"]
  payload = "thin"
}`
	w.Run([]resource.TestStep{
		{
			Config: acc.WebhookWith(`description = "first"`),
			ConfigStateChecks: w.Then(func(s acc.State) {
				created = w.Webhook()
				require.True(t, w.Verifies(s.Text(acc.Webhook, "secret")))
			}),
		},
		{RefreshState: true},
		{
			Config: moved,
			ConfigPlanChecks: acc.Plan(updatesInPlace,
				acc.Planned(acc.Webhook, "secret", secret),
				acc.Planned(acc.Webhook, "id", knownvalue.StringExact("1001"))),
			ConfigStateChecks: w.Then(func(acc.State) {
				assert.Equal(t, sandbox.Webhook{
					ID: created.ID, URL: "https://hooks.example.com/moved", Payload: "thin", Status: "active",
					Events: []string{"brand_new.event-type", "card.updated"}, Secrets: created.Secrets,
				}, w.Webhook(), "the description is cleared too")
			}, acc.Saved(acc.Webhook, "secret", secret)),
		},
		{ResourceName: acc.Webhook, ImportState: true, ImportStateVerify: true, ImportStateVerifyIgnore: []string{"secret"}},
	})
	assert.Empty(t, w.Webhooks())
}

func TestEmptyAndUnsetDescriptionAreTheSame(t *testing.T) {
	w := acc.NewWorld(t)
	isCleared := w.Then(func(acc.State) { assert.Empty(t, w.Webhook().Description) })
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith(`description = "x"`)},
		{Config: acc.WebhookWith(`description = ""`), ConfigStateChecks: isCleared},
		{Config: acc.WebhookWith(""), PlanOnly: true},
		{Config: acc.WebhookWith(`description = "x"`)},
		{Config: acc.WebhookWith(""), ConfigStateChecks: isCleared},
	})
}

func TestDriftIsUndone(t *testing.T) {
	w := acc.NewWorld(t)
	var before sandbox.Webhook
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("")},
		{
			PreConfig: func() {
				before = w.Webhook()
				w.ByHand("PATCH", "/"+before.ID, `{"url":"https://other.example.com/","events":["a.b"],"payload":"thin","description":"x"}`)
			},
			Config:            acc.WebhookWith(""),
			ConfigPlanChecks:  acc.Plan(updatesInPlace),
			ConfigStateChecks: w.Then(func(acc.State) { assert.Equal(t, before, w.Webhook()) }),
		},
	})
}

func TestServerSpellingsAndNoveltiesCauseNoDiff(t *testing.T) {
	w := acc.NewWorld(t)
	w.Inject(sandbox.AnyRoute, sandbox.Always, sandbox.EditReply(func(webhook sandbox.Object) {
		webhook["events"] = []byte(`["b.b","a.a","b.b"]`)
		webhook["status"] = []byte(`"quarantined"`)
		webhook["added_later"] = []byte(`{"x":[1]}`)
	}))
	w.Run([]resource.TestStep{{
		Config: acc.ProviderAt(" "+w.Endpoint+"/v1/ ", "Bearer "+w.APIKey()+"\n", "") + `
resource "sursa_webhook" "w" {
  url     = " HTTPS://Hooks.Example.com:443\n"
  events  = ["a.a", "b.b"]
  payload = " Thin"
}`,
		ConfigStateChecks: w.Then(func(acc.State) {
			assert.Equal(t, "https://hooks.example.com/", w.Webhook().URL)
			assert.Equal(t, "thin", w.Webhook().Payload)
			assert.Empty(t, w.Warnings(), "they plainly mean the same")
		}, acc.Saved(acc.Webhook, "status", knownvalue.StringExact("quarantined"))),
	}})
}

func TestBadArgumentsAreRefusedBeforeAnyRequest(t *testing.T) {
	w := acc.NewWorld(t)
	var steps []resource.TestStep
	for arguments, want := range map[string]string{
		`url = "http://a.example.com"; events = ["a"]`:                  "must be an https URL",
		`url = "https://LocalHost/x"; events = ["a"]`:                   "localhost is not a public address",
		`url = "https://10.1.2.3/x"; events = ["a"]`:                    "10.1.2.3 is not a public address",
		`url = "https://a.example.com"; events = []`:                    "at least 1",
		`url = "https://a.example.com"; events = ["card.published "]`:   `"card.published " has stray spaces`,
		`url = "https://a.example.com"; events = ["a.b,c.d"]`:           "has a comma",
		`url = "https://a.example.com"; events = ["a"]; payload = "xl"`: `"xl" is not one of full, thin`,
	} {
		config := "resource \"sursa_webhook\" \"w\" {\n" + strings.ReplaceAll(arguments, ";", "\n") + "\n}"
		steps = append(steps, resource.TestStep{Config: config, ExpectError: acc.Error(want)})
	}
	w.Run(steps)
	assert.Empty(t, w.Requests())
}

func TestSursasFieldErrorPointsAtTheAttribute(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{{
		Config:      strings.Replace(acc.WebhookWith(""), "card.published", "Card.Published", 1),
		ExpectError: acc.Error(`: events = ["Card.Published"]`, `422 Unprocessable Entity: "Card.Published" is not an event type`, "request id req_"),
	}})
}

func TestUpdateLeavesTheStatusAloneEvenIfItMovedSinceThePlan(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("")},
		{
			Config:           acc.WebhookWith(`description = "x"`),
			ConfigPlanChecks: acc.Plan(acc.Meanwhile(func() { w.Pause() })),
			PostApplyFunc: func() {
				assert.Equal(t, "x", w.Webhook().Description)
				assert.Equal(t, "paused", w.Webhook().Status)
				assert.Contains(t, w.Warnings(), "is paused")
			},
		},
	})
}

func TestResumeFollowsTheUpdateAndIsTriedAgainIfItFails(t *testing.T) {
	w := acc.NewWorld(t)
	fixed := webhookAt(acc.HookURL+"/fixed", "resume_when_paused = true")
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("resume_when_paused = true")},
		{
			PreConfig: func() {
				w.Pause()
				w.Inject(sandbox.ResumeWebhook, 1, sandbox.Status(403, ""))
			},
			Config:      fixed,
			ExpectError: acc.Error("Could not resume"),
		},
		{
			PreConfig: func() { assert.Equal(t, acc.HookURL+"/fixed", w.Webhook().URL) },
			Config:    fixed,
			ConfigPlanChecks: acc.Plan(updatesInPlace, acc.Planned(acc.Webhook, "status", knownvalue.StringExact("active")), acc.Meanwhile(func() {
				w.Receiver.Answer(http.StatusGone)
				w.ByHand("POST", "/"+w.Webhook().ID+"/resume", "")
				w.Advance(0)
			})),
			PostApplyFunc: func() { assert.Contains(t, w.Warnings(), "was not resumed") },
		},
	})
}

func TestDisabledWebhookWarnsAndIsNeverResumed(t *testing.T) {
	w := acc.NewWorld(t)
	config := acc.WebhookWith("resume_when_paused = true")
	w.Run([]resource.TestStep{
		{Config: config},
		{PreConfig: func() { w.Disable() }, Config: config, ConfigPlanChecks: plansNothing},
	})
	assert.Contains(t, w.Warnings(), "is disabled")
	assert.Zero(t, w.Requests()[sandbox.ResumeWebhook])
}

func TestUnknownValuesPassValidateAndPlan(t *testing.T) {
	w := acc.NewWorld(t)
	config := func(version string) string {
		return `
resource "terraform_data" "later" {
  input = { url = "` + acc.HookURL + `", event = "card.published", yes = true, hours = 3, after = "90d", version = "` + version + `" }
}
locals { later = terraform_data.later.output }
resource "sursa_webhook" "w" {
  url                = local.later.url
  events             = [local.later.event, "card.updated"]
  description        = local.later.event
  payload            = local.later.yes ? "thin" : "full"
  store_secret       = local.later.yes
  resume_when_paused = local.later.yes
  allow_duplicate    = local.later.yes
}
resource "sursa_webhook" "whole" {
  url    = "https://other.example.com/"
  events = split(",", local.later.event)
}
resource "sursa_webhook_secret_rotation" "r" {
  webhook_id    = sursa_webhook.w.id
  triggers      = { event = local.later.event }
  overlap_hours = local.later.hours
  rotate_after  = local.later.after
}
resource "sursa_webhook_secret_rotation" "whole" {
  webhook_id     = sursa_webhook.whole.id
  triggers       = local.later.yes ? { a = "b" } : {}
  age_recipients = [local.later.yes ? "` + acc.AgeRecipient + `" : ""]
}`
	}
	var before []sandbox.Webhook
	w.Run([]resource.TestStep{
		{Config: config("1"), PostApplyFunc: func() { before = w.Webhooks() }},
		{Config: config("2"), PostApplyFunc: func() {
			require.Len(t, before, 2)
			assert.Equal(t, before, w.Webhooks(), "values that resolve to what they were change nothing")
			assert.NotContains(t, w.Warnings(), "duplicate")
		}},
	})
}

func TestStoreSecretOff(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("")},
		{Config: acc.WebhookWith("store_secret = false"), ConfigStateChecks: w.Then(func(s acc.State) {
			assert.Contains(t, w.Warnings(), "removes a webhook's secret from state")
			acc.AssertAbsent(t, "the state", s.All(), w.Webhook().Secrets...)
		})},
		{Config: acc.WebhookWith(""), ConfigStateChecks: []statecheck.StateCheck{acc.Saved(acc.Webhook, "secret", knownvalue.Null())}},
	})
}

func TestLaggingReadsCauseNoDuplicateAndNoDiff(t *testing.T) {
	w := acc.NewWorld(t, acc.Playing("lagging-reads"))
	config := acc.RotationWith("") + acc.ToReceiver + acc.Revocation
	isSettled := func() {
		assert.Equal(t, []string{w.Receiver.Held()}, w.Webhook().Secrets)
		assert.Equal(t, 1, w.Webhook().Rotations)
	}
	w.Run([]resource.TestStep{
		{Config: config, PostApplyFunc: isSettled},
		{Config: strings.Replace(config, "events =", "description = \"new\"\nevents =", 1), PostApplyFunc: isSettled},
		{Config: config, Taint: []string{acc.Webhook}, PostApplyFunc: isSettled},
	})
	assert.Empty(t, w.Webhooks())
}
