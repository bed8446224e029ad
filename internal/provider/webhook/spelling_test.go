package webhook_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func ignoring(field string) sandbox.Fault {
	return sandbox.EditRequest(func(body sandbox.Object) { delete(body, field) })
}

func TestAnIgnoredSettingWarnsAtCreateAndFailsAnUpdate(t *testing.T) {
	w := acc.NewWorld(t)
	w.Inject(sandbox.CreateWebhook, 1, ignoring("payload"))
	w.Inject(sandbox.UpdateWebhook, 1, ignoring("payload"))
	w.Inject(sandbox.UpdateWebhook, 1, ignoring("url"))
	thin, moved := acc.WebhookWith(`payload = "thin"`), webhookAt(acc.HookURL+"/moved", `payload = "thin"`)
	w.Run([]resource.TestStep{
		{Config: thin, ExpectNonEmptyPlan: true, ConfigStateChecks: w.Then(func(s acc.State) {
			assert.Contains(t, w.Warnings(), `does not have the configured payload (it holds "full")`)
			assert.True(t, w.Verifies(s.Text(acc.Webhook, "secret")))
		})},
		{Config: thin, ExpectError: acc.Error("does not have the configured payload")},
		{Config: moved, ExpectError: acc.Error("does not have the configured url")},
		{Config: moved, ConfigPlanChecks: acc.Plan(updatesInPlace), PostApplyFunc: func() {
			assert.Equal(t, acc.HookURL+"/moved thin", w.Webhook().URL+" "+w.Webhook().Payload)
		}},
	})
}

func TestTheServersOwnSpellingIsToldOnceAndHidesNoDrift(t *testing.T) {
	w := acc.NewWorld(t, acc.Playing("respelling"))
	config := acc.WebhookWith(`description = "two  spaces"`)
	tellsOf := func(want string) func() {
		return func() {
			warnings := w.Warnings()
			assert.Equal(t, 1, strings.Count(warnings, "in its own spelling"), warnings)
			assert.Contains(t, warnings, want)
		}
	}
	w.Run([]resource.TestStep{
		{Config: config, PostApplyFunc: tellsOf(`changed the url (it holds one at hooks.example.com) and description (it holds "two spaces")`)},
		{Config: acc.WebhookWith(`description = "plain"`), PostApplyFunc: func() { assert.Empty(t, w.Warnings()) }},
		{
			PreConfig:        func() { w.ByHand("PATCH", "/1001", `{"url":"`+acc.HookURL+`/elsewhere"}`) },
			Config:           acc.WebhookWith(`description = "plain"`),
			ConfigPlanChecks: acc.Plan(updatesInPlace),
			PostApplyFunc:    tellsOf("changed the url"),
		},
		{Config: webhookAt(acc.HookURL+"/", ""), PostApplyFunc: func() { assert.Empty(t, w.Warnings()) }},
		// This one is stored just like the last, and yet it is not ignored.
		{Config: acc.WebhookWith(""), PostApplyFunc: tellsOf("changed the url")},
	})
}

func TestAnUpdateWithoutAReplyIsReadBack(t *testing.T) {
	w := acc.NewWorld(t, acc.Playing("lagging-reads"))
	silently := func(fault sandbox.Fault) sandbox.Fault {
		return func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			fault(httptest.NewRecorder(), r, next)
			rw.WriteHeader(http.StatusNoContent)
		}
	}
	w.Inject(sandbox.UpdateWebhook, 1, silently(ignoring("description")))
	w.Inject(sandbox.UpdateWebhook, 1, silently(sandbox.Pass))
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("")},
		{Config: acc.WebhookWith(`description = "x"`), ExpectError: acc.Error("does not have the configured description")},
		{Config: acc.WebhookWith(`description = "x"`), PostApplyFunc: func() { assert.Equal(t, "x", w.Webhook().Description) }},
	})
}
