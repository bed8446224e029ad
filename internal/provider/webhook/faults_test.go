package webhook_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestCreateRotatesWhenTheReplayLacksTheSecret(t *testing.T) {
	w := acc.NewWorld(t)
	w.Inject(sandbox.CreateWebhook, 1, sandbox.LoseReply)
	w.Inject(sandbox.CreateWebhook, 1, acc.OmitSecret)
	holdsTheOnlySecret := w.Then(func(s acc.State) { assert.Equal(t, []string{s.Text(acc.Webhook, "secret")}, w.Webhook().Secrets) })
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith(""), ConfigStateChecks: holdsTheOnlySecret},
		{Config: acc.WebhookWith(""), ConfigStateChecks: holdsTheOnlySecret},
	})
	assert.Empty(t, w.Warnings())
}

func TestTroubleAfterCreateIsOnlyAWarning(t *testing.T) {
	w := acc.NewWorld(t)
	w.Inject(sandbox.CreateWebhook, 1, sandbox.EditReply(func(reply sandbox.Object) { reply["created_at"] = []byte("17") }))
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith(""), ConfigStateChecks: w.Then(func(s acc.State) {
			assert.Contains(t, w.Warnings(), `assumption "webhook-object"`)
			assert.True(t, w.Verifies(s.Text(acc.Webhook, "secret")))
		})},
		{Config: acc.WebhookWith(""), Destroy: true},
		{
			PreConfig: func() {
				w.Inject(sandbox.CreateWebhook, 1, acc.OmitSecret)
				w.Inject(sandbox.RotateSecret, 1, sandbox.Status(403, ""))
			},
			Config: acc.WebhookWith(""),
			ConfigStateChecks: w.Then(func(s acc.State) {
				assert.Contains(t, w.Warnings(), "Its secret never arrived")
				assert.Equal(t, w.Webhook().ID, s.Text(acc.Webhook, "id"))
			}),
		},
	})
}

func TestCreateNeedsNoReadAfterwards(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{{Config: acc.WebhookWith(""), ConfigStateChecks: w.Then(func(s acc.State) {
		assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 3, sandbox.ListWebhooks: 1, sandbox.ListEvents: 1, sandbox.CreateWebhook: 1}, w.Requests())
		assert.True(t, w.Verifies(s.Text(acc.Webhook, "secret")))
	})}})
}

func manyWebhooks(count int) string {
	return webhookAt("https://hooks.example.com/${count.index}", fmt.Sprint("count = ", count))
}

func TestTwoHundredWebhooksApplyUnderARateLimit(t *testing.T) {
	w := acc.NewWorld(t, sandbox.Options{RateLimit: 5})
	w.Run([]resource.TestStep{{Config: manyWebhooks(200) + w.Provider("max_retries = 0"), PostApplyFunc: func() {
		assert.Len(t, w.Webhooks(), 200)
		assert.Greater(t, w.Requests()[sandbox.CreateWebhook], 200, "the limit was met")
	}}})
}

func TestRedirectIsAnErrorAndTheKeyStays(t *testing.T) {
	w := acc.NewWorld(t)
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	w.Inject(sandbox.CreateWebhook, 1, sandbox.Redirect(elsewhere.URL))
	w.Run([]resource.TestStep{{Config: acc.WebhookWith(""), ExpectError: acc.Error("redirects are not followed")}})
	assert.False(t, followed.Load())
}

func TestHangingServerGivesAClearError(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("")},
		{
			PreConfig:   func() { w.Inject(sandbox.AnyRoute, sandbox.Always, sandbox.Hang) },
			Config:      acc.WebhookWith("") + w.Provider("max_retries = 1\nrequest_timeout = \"20ms\""),
			ExpectError: acc.Error("no complete answer within the request timeout of 20ms; gave up after attempt 2"),
		},
		{PreConfig: w.ClearFaults, Config: acc.WebhookWith(""), ConfigPlanChecks: plansNothing},
	})
}

func TestAConflictOfAnyShapeIsRetriedWithTheSameKey(t *testing.T) {
	w := acc.NewWorld(t)
	w.Inject(sandbox.CreateWebhook, 1, sandbox.LoseReply)
	w.Inject(sandbox.CreateWebhook, 1, sandbox.ProxyPage(http.StatusConflict))
	w.Inject(sandbox.CreateWebhook, 1, sandbox.Status(http.StatusConflict, ""))
	w.Run([]resource.TestStep{{Config: acc.WebhookWith(""), ConfigStateChecks: w.Then(func(s acc.State) {
		assert.Equal(t, w.Webhook().Secrets[0], s.Text(acc.Webhook, "secret"))
	})}})
}
