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

// pause fails deliveries until Sursa pauses the webhook, and returns the events that it took.
func (w *world) pause() (exhausted, queued string) {
	w.receiver.answer(http.StatusInternalServerError)
	exhausted, queued = w.publish(), w.publish()
	w.Advance(5 * day)
	require.Equal(w.t, "paused", w.webhook().Status)
	w.receiver.answer(0)
	return exhausted, queued
}

func TestUpdatesAreInPlaceAndKeepTheSecretKnown(t *testing.T) {
	p := newProject(t)
	p.config(webhookWith(`description = "first"`)).apply()
	created := p.webhook()
	secret := p.state(webhookAddress).text("secret")
	require.True(t, p.verifies(secret))

	p.refresh()
	change := p.config(`
resource "sursa_webhook" "w" {
  url     = "https://hooks.example.com/moved"
  events  = ["card.updated", "brand_new.event-type"]
  payload = "thin"
}`).savePlan()[webhookAddress]
	assert.True(t, change.Actions.Update())
	assert.Subset(t, change.After, map[string]string{"secret": secret, "id": created.ID})
	p.apply(savedPlan)

	assert.Equal(t, sandbox.Webhook{
		ID: created.ID, URL: "https://hooks.example.com/moved", Payload: "thin", Status: "active",
		Events: []string{"brand_new.event-type", "card.updated"}, Secrets: []string{secret},
	}, p.webhook(), "the description is cleared too")
	assert.Equal(t, secret, p.state(webhookAddress).text("secret"))
	p.destroy()
}

func TestEmptyAndUnsetDescriptionAreTheSame(t *testing.T) {
	p := newProject(t)
	p.config(webhookWith(`description = "x"`)).apply()
	p.config(webhookWith(`description = ""`)).apply()
	assert.Empty(t, p.webhook().Description)
	p.config(webhookWith("")).planIsEmpty()
}

func TestDriftIsUndone(t *testing.T) {
	p := newProject(t)
	p.config(webhookWith("")).apply()
	before := p.webhook()
	p.admin("PATCH", "/"+before.ID, `{"url":"https://other.example.com/","events":["a.b"],"payload":"thin","description":"x"}`)
	assert.Contains(t, p.apply(), "0 added, 1 changed, 0 destroyed")
	assert.Equal(t, before, p.webhook())
}

func TestDeletedWebhookIsMadeAgainWithItsRotation(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith("")).apply()
	p.admin("DELETE", "/"+p.webhook().ID, "")
	assert.Contains(t, p.apply(), "2 added, 0 changed, 0 destroyed")
	assert.True(t, p.verifies(p.secret()))

	p.admin("DELETE", "/"+p.webhook().ID, "")
	assert.Contains(t, p.run("destroy", "-auto-approve", "-refresh=false"), "2 destroyed")
}

func TestOnlyAConfirmedDeletionChangesState(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith("")).apply()
	untouched := func() {
		t.Helper()
		assert.Equal(t, p.webhook().ID, p.state(webhookAddress).text("id"))
		p.ClearFaults()
	}
	for _, c := range []struct {
		route sandbox.Route
		fault sandbox.Fault
		want  string
	}{
		{sandbox.AnyRoute, sandbox.Status(401, ""), "Check api_key or SURSA_API_KEY"},
		{sandbox.AnyRoute, sandbox.Status(403, ""), "webhooks:manage"},
		{sandbox.AnyRoute, sandbox.ProxyPage(404), "a proxy or a wrong endpoint"},
		{sandbox.AnyRoute, sandbox.ProxyPage(200), "answered 200 OK: the reply is not JSON"},
		{sandbox.ReadWebhook, sandbox.Status(404, ""), "still has a delivery log"},
	} {
		p.Inject(c.route, sandbox.Always, c.fault)
		assert.Contains(t, p.applyFails(), c.want)
		assert.Equal(t, p.webhook().Secrets[0], p.secret())
		untouched()
	}

	p.connectTo(p.endpoint+"/api", p.APIKey(), "")
	assert.Contains(t, p.applyFails(), "check the endpoint")
	untouched()

	p.providerWith("")
	p.Inject(sandbox.DeleteWebhook, 1, sandbox.Status(404, ""))
	assert.Contains(t, p.applyFails("-destroy"), "still has a delivery log")
	untouched()

	p.Inject(sandbox.DeleteWebhook, 1, sandbox.ProxyPage(200))
	assert.Contains(t, p.applyFails("-destroy"), "a proxy or a wrong endpoint")
	untouched()
}

func TestServerSpellingsAndNoveltiesCauseNoDiff(t *testing.T) {
	p := newProject(t)
	p.Inject(sandbox.AnyRoute, sandbox.Always, sandbox.EditReply(func(webhook sandbox.Object) {
		webhook["events"] = []byte(`["b.b","a.a","b.b"]`)
		webhook["status"] = []byte(`"quarantined"`)
		webhook["added_later"] = []byte(`{"x":[1]}`)
	}))
	p.connectTo(" "+p.endpoint+"/v1/ ", "Bearer "+p.APIKey()+"\n", "")
	p.config(`
resource "sursa_webhook" "w" {
  url     = " HTTPS://Hooks.Example.com:443\n"
  events  = ["a.a", "b.b"]
  payload = " Thin"
}`).apply()
	assert.Equal(t, "https://hooks.example.com/", p.webhook().URL)
	assert.Equal(t, "thin", p.webhook().Payload)
	assert.Equal(t, "quarantined", p.state(webhookAddress).text("status"))
}

func TestBadArgumentsAreRefusedBeforeAnyRequest(t *testing.T) {
	p := newProject(t)
	cases := map[string]string{
		`url = "http://a.example.com"; events = ["a"]`:                  "must be an https URL",
		`url = "https://LocalHost/x"; events = ["a"]`:                   "localhost is not a public address",
		`url = "https://10.1.2.3/x"; events = ["a"]`:                    "10.1.2.3 is not a public address",
		`url = "https://a.example.com"; events = []`:                    "at least 1",
		`url = "https://a.example.com"; events = ["card.published "]`:   `"card.published " has stray spaces`,
		`url = "https://a.example.com"; events = ["a.b,c.d"]`:           "has a comma",
		`url = "https://a.example.com"; events = ["a"]; payload = "xl"`: `"xl" is not one of full, thin`,
	}
	var config strings.Builder
	for arguments := range cases {
		fmt.Fprintf(&config, "resource \"sursa_webhook\" \"w%d\" {\n%s\n}\n", config.Len(), strings.ReplaceAll(arguments, ";", "\n"))
	}
	output := p.config(config.String()).fails("plan")
	for _, want := range cases {
		assert.Contains(t, output, want)
	}
	assert.Empty(t, p.Requests())
}

func TestSursasFieldErrorPointsAtTheAttribute(t *testing.T) {
	p := newProject(t)
	output := p.config(strings.Replace(webhookWith(""), "card.published", "Card.Published", 1)).applyFails()
	assert.Contains(t, output, `4: events = ["Card.Published"]`)
	assert.Regexp(t, `422 Unprocessable Entity: "Card.Published" is not an event type.*request id req_`, output)
}

func TestUpdateLeavesTheStatusAloneEvenIfItMovedSinceThePlan(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith("") + toReceiver).apply()
	p.config(strings.Replace(rotationWith(""), "events =", "description = \"x\"\nevents =", 1) + toReceiver).savePlan()
	p.pause()
	p.apply(savedPlan)
	assert.Equal(t, "x", p.webhook().Description)
	assert.Equal(t, "paused", p.webhook().Status)
	assert.Contains(t, p.planIsEmpty(), "is paused")
}

func TestResumeFollowsTheUpdateAndIsTriedAgainIfItFails(t *testing.T) {
	p := newProject(t)
	config := webhookWith("resume_when_paused = true")
	p.config(config).apply()
	p.receiver.hold(p.webhook().Secrets[0])
	p.pause()
	p.Inject(sandbox.ResumeWebhook, 1, sandbox.Status(403, ""))
	assert.Contains(t, p.config(strings.Replace(config, hookURL, hookURL+"/fixed", 1)).applyFails(), "Could not resume")
	assert.Equal(t, hookURL+"/fixed", p.webhook().URL)
	assert.Equal(t, "paused", p.state(webhookAddress).text("status"))

	p.savePlan()
	p.receiver.answer(http.StatusGone)
	p.admin("POST", "/"+p.webhook().ID+"/resume", "")
	p.Advance(0)
	assert.Contains(t, p.apply(savedPlan), "was not resumed")
}

func TestDisabledWebhookWarnsAndIsNeverResumed(t *testing.T) {
	p := newProject(t)
	p.config(webhookWith("resume_when_paused = true")).apply()
	p.receiver.hold(p.state(webhookAddress).text("secret"))
	p.receiver.answer(http.StatusGone)
	p.publish()
	p.Advance(0)
	assert.Contains(t, p.apply(), "is disabled")
	assert.Zero(t, p.Requests()[sandbox.ResumeWebhook])
}

func TestUnknownValuesPassValidateAndPlan(t *testing.T) {
	p := newProject(t)
	config := func(version string) string {
		return `
resource "terraform_data" "later" {
  input = { url = "` + hookURL + `", event = "card.published", yes = true, hours = 3, after = "90d", version = "` + version + `" }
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
  age_recipients = [local.later.yes ? "` + ageIdentity.Recipient().String() + `" : ""]
}`
	}
	p.config(config("1")).run("validate")
	p.apply()
	before := p.Webhooks()
	require.Len(t, before, 2)
	p.config(config("2")).apply()
	assert.Equal(t, before, p.Webhooks(), "values that resolve to what they were change nothing")
}

func TestUnknownProviderConfigurationSendsNothing(t *testing.T) {
	p := newBuiltProject(t) // its environment names the sandbox, which a fallback would reach
	p.config(rotationWith("")).apply()
	for argument, value := range map[string]string{"endpoint": p.endpoint, "api_key": p.APIKey()} {
		p.write("provider.tf", fmt.Sprintf("resource \"terraform_data\" \"later\" { input = %q }\nprovider \"sursa\" { %s = terraform_data.later.output }", value, argument))
		p.Requests()
		assert.Contains(t, p.run("plan"), "not refreshed")
		assert.Empty(t, p.Requests())
	}
	assert.Contains(t, p.apply(), "1 added, 0 changed, 0 destroyed")
}

func TestAPIKeyIsNeededOnlyOnceTheAPIIsCalled(t *testing.T) {
	p := newProject(t)
	p.connectTo(p.endpoint, "", "")
	p.config(rotationWith("")).run("plan")
	assert.Contains(t, p.applyFails(), "Missing Sursa API key")
	p.connectTo("http://me:hunter2@api.example.com", "k", "")
	output := p.fails("plan")
	assert.Contains(t, output, "Invalid endpoint")
	assert.NotContains(t, output, "hunter2")
	assert.Empty(t, p.Requests())
}

func TestStoreSecretOff(t *testing.T) {
	p := newProject(t)
	p.config(webhookWith("")).apply()
	assert.Contains(t, p.config(webhookWith("store_secret = false")).apply(), "removes a webhook's secret from state")
	assert.NotContains(t, p.read("terraform.tfstate"), p.webhook().Secrets[0])
	p.config(webhookWith("")).apply()
	assert.Equal(t, "null", p.state(webhookAddress).text("secret"))
}
