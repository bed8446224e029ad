package acceptance

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

var omitSecret = sandbox.EditReply(func(reply sandbox.Object) { delete(reply, "secret") })

func TestLostRepliesTakeEffectOnceAndKeepTheirSecret(t *testing.T) {
	p := newProject(t)
	for _, route := range []sandbox.Route{sandbox.CreateWebhook, sandbox.RotateSecret} {
		p.Inject(route, 2, sandbox.LoseReply)
		p.Inject(route, 1, sandbox.CutBody)
		p.Inject(route, 1, sandbox.ProxyPage(502))
	}
	p.config(rotationWith("")).apply()
	assert.Equal(t, []string{p.secret(), p.state(webhookAddress).text("secret")}, p.webhook().Secrets)
	assert.Equal(t, 1, p.webhook().Rotations)
}

func TestCreateRotatesWhenTheReplayLacksTheSecret(t *testing.T) {
	p := newProject(t)
	p.Inject(sandbox.CreateWebhook, 1, sandbox.LoseReply)
	p.Inject(sandbox.CreateWebhook, 1, omitSecret)
	p.config(webhookWith("")).apply()
	p.refresh()
	assert.Equal(t, []string{p.state(webhookAddress).text("secret")}, p.webhook().Secrets, "with no overlap, and a refresh keeps it")
}

func TestTroubleAfterCreateIsOnlyAWarning(t *testing.T) {
	p := newProject(t)
	p.Inject(sandbox.CreateWebhook, 1, sandbox.EditReply(func(reply sandbox.Object) { reply["created_at"] = []byte("17") }))
	assert.Contains(t, p.config(webhookWith("")).apply(), `assumption "webhook-object"`)
	assert.True(t, p.verifies(p.state(webhookAddress).text("secret")))
	p.destroy()

	p.Inject(sandbox.CreateWebhook, 1, omitSecret)
	p.Inject(sandbox.RotateSecret, 1, sandbox.Status(403, ""))
	assert.Contains(t, p.apply(), "Its secret never arrived")
	assert.Equal(t, p.webhook().ID, p.state(webhookAddress).text("id"))
}

func TestNextApplyCollectsARotationThatWasNeverAnswered(t *testing.T) {
	for name, options := range map[string]sandbox.Options{"with rotation fields": {}, "without": {OmitRotationFields: true}} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, options)
			p.config(triggered("1")).apply()
			held := p.secret()
			p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.LoseReply)
			assert.Contains(t, p.config(triggered("2")).applyFails(), "may have taken effect")
			p.ClearFaults()

			for _, status := range []int{200, 404} {
				p.Inject(sandbox.RotateSecret, 1, sandbox.ProxyPage(status))
				p.applyFails()
			}
			output := p.config(rotationWith("triggers = { n = 1 }\noverlap_hours = 48")).apply() // even if the change is taken back
			assert.Contains(t, output, "finishes a rotation whose reply was lost")
			assert.NotContains(t, output, "cuts an overlap short")
			assert.Equal(t, []string{p.secret(), held}, p.webhook().Secrets, "the receivers' secret is still valid")
		})
	}
}

var omitTimes = sandbox.EditReply(func(reply sandbox.Object) {
	delete(reply, "secret_rotated_at")
	delete(reply, "previous_secret_expires_at")
})

func TestAnOutdatedReplayIsNotTakenForTheCurrentSecret(t *testing.T) {
	p := newProject(t)
	p.config(triggered("1")).apply()
	p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.LoseReply)
	p.config(triggered("2")).applyFails()
	p.ClearFaults()
	p.Advance(day)
	p.admin("POST", "/"+p.webhook().ID+"/rotate-secret", "")
	p.Inject(sandbox.RotateSecret, sandbox.Always, omitTimes)
	p.apply()
	assert.Equal(t, p.webhook().Secrets[0], p.secret())
}

func TestALateCollectionKnowsThatTheOverlapIsOver(t *testing.T) {
	p := newProject(t)
	p.config(triggered("1")).apply()
	p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.LoseReply)
	p.config(triggered("2")).applyFails()
	p.ClearFaults()
	p.Advance(2 * day)
	p.apply()
	assert.Equal(t, []string{p.secret()}, p.webhook().Secrets)
	assert.Equal(t, "null", p.state(rotationAddress).text("previous_secret_expires_at"))
}

func TestAProxysPageIsNoRevocation(t *testing.T) {
	p := newProject(t)
	p.Inject(sandbox.RevokeSecret, 1, sandbox.ProxyPage(200))
	assert.Contains(t, p.config(rotationWith("")+toReceiver+revocation).applyFails(), "Could not revoke")
	p.apply()
	assert.Len(t, p.webhook().Secrets, 1)
}

func TestCreateNeedsNoReadAfterwards(t *testing.T) {
	p := newProject(t)
	p.config(webhookWith("")).savePlan()
	p.run("apply", savedPlan)
	assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 2, sandbox.ListWebhooks: 1, sandbox.CreateWebhook: 1}, p.Requests())
	assert.True(t, p.verifies(p.state(webhookAddress).text("secret")))
	p.planIsEmpty()
}

func TestTwoHundredWebhooksApplyUnderARateLimit(t *testing.T) {
	p := newProject(t, sandbox.Options{RateLimit: 5})
	p.providerWith("max_retries = 0")
	p.config(`
resource "sursa_webhook" "w" {
  count  = 200
  url    = "https://hooks.example.com/${count.index}"
  events = ["card.published"]
}`).apply()
	assert.Len(t, p.Webhooks(), 200)
	assert.Greater(t, p.Requests()[sandbox.CreateWebhook], 200, "the limit was met")
}

func TestRedirectIsAnErrorAndTheKeyStays(t *testing.T) {
	p := newProject(t)
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	p.Inject(sandbox.CreateWebhook, 1, sandbox.Redirect(elsewhere.URL))
	assert.Contains(t, p.config(webhookWith("")).applyFails(), "redirects are not followed")
	assert.False(t, followed.Load())
}

func TestHangingServerGivesAClearError(t *testing.T) {
	p := newProject(t)
	p.config(webhookWith("")).apply()
	p.providerWith("max_retries = 1\nrequest_timeout = \"20ms\"")
	p.Inject(sandbox.AnyRoute, sandbox.Always, sandbox.Hang)
	assert.Contains(t, p.applyFails(), "no complete answer within the request timeout of 20ms; gave up after attempt 2")
	require.NotNil(t, p.state(webhookAddress))
}
