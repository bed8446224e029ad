package webhook_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/compare"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestDuplicateIsRefusedWithItsImportBlock(t *testing.T) {
	w := acc.NewWorld(t, acc.Playing("empty-pages"))
	id := w.Register("https://HOOKS.example.com:443/sursa")
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith(""), ExpectError: acc.Error(`import { to = sursa_webhook.NAME id = "` + id + `" }`)},
		{
			PreConfig:     func() { assert.Len(t, w.Webhooks(), 1) },
			Config:        acc.WebhookWith(`payload = "thin"`) + strings.Replace(acc.WebhookWith("allow_duplicate = true"), `"w"`, `"duplicate"`, 1),
			PostApplyFunc: func() { assert.Len(t, w.Webhooks(), 3) },
		},
	})
}

func TestADuplicateInTheServersSpellingIsRefusedToo(t *testing.T) {
	w := acc.NewWorld(t, acc.Playing("respelling"))
	id := w.Register(acc.HookURL)
	w.Run([]resource.TestStep{{Config: acc.WebhookWith(""), ExpectError: acc.Error(`id = "` + id + `"`)}})
	assert.Equal(t, id, w.Webhook().ID)
}

func TestEveryDuplicateThatLostRepliesLeftIsNamed(t *testing.T) {
	w := acc.NewWorld(t, acc.Playing("respelling"))
	w.Inject(sandbox.CreateWebhook, sandbox.Always, sandbox.LoseReply)
	lost := resource.TestStep{Config: acc.WebhookWith(""), ExpectError: acc.Error("may have taken effect")}
	w.Run([]resource.TestStep{lost, lost, {
		PreConfig: w.ClearFaults, Config: acc.WebhookWith(""), ExpectError: acc.Error(`id = "1001"`, "Webhook 1002 is a duplicate too"),
	}})
	assert.Len(t, w.Webhooks(), 2)
}

func TestDuplicatesInOneApplyAreRefused(t *testing.T) {
	w := acc.NewWorld(t, acc.Playing("no-list,lagging-reads"))
	w.Run([]resource.TestStep{{Config: acc.WebhookWith("count = 3"), ExpectError: acc.Error("exists already")}})
	assert.Equal(t, 1, w.Requests()[sandbox.CreateWebhook])
}

func TestGuardAllowsReplacement(t *testing.T) {
	w := acc.NewWorld(t)
	ids := statecheck.CompareValue(compare.ValuesDiffer())
	isNewAndSigns := func(address string) []statecheck.StateCheck {
		return w.Then(func(s acc.State) { assert.True(t, w.Verifies(s.Text(address, "secret"))) }, ids.AddStateValue(acc.Webhook, tfjsonpath.New("id")))
	}
	w.Run([]resource.TestStep{
		{Config: acc.RotationWith(""), ConfigStateChecks: isNewAndSigns(acc.Rotation)},
		{Config: acc.RotationWith(""), Taint: []string{acc.Webhook}, ConfigStateChecks: isNewAndSigns(acc.Rotation)},
		{
			Config:            acc.WebhookWith("allow_duplicate = true\nlifecycle { create_before_destroy = true }"),
			Taint:             []string{acc.Webhook},
			ConfigStateChecks: isNewAndSigns(acc.Webhook), // so the create is no replay of the earlier one
		},
	})
}

func TestADisabledWebhookIsNoDuplicate(t *testing.T) {
	w := acc.NewWorld(t)
	config := strings.Replace(acc.RotationWith(""), "events =", "lifecycle { create_before_destroy = true }\nevents =", 1) + acc.ToReceiver
	w.Run([]resource.TestStep{
		{Config: config},
		{
			PreConfig:        func() { w.Disable() },
			Config:           config,
			Taint:            []string{acc.Webhook},
			ConfigPlanChecks: acc.Plan(plancheck.ExpectResourceAction(acc.Webhook, plancheck.ResourceActionCreateBeforeDestroy)),
			PostApplyFunc: func() {
				assert.Equal(t, "active", w.Webhook().Status)
				assert.Equal(t, w.Webhook().Secrets[0], w.Receiver.Held())
			},
		},
	})
}

func TestGuardLetsARenamedResourceThrough(t *testing.T) {
	w := acc.NewWorld(t)
	// The old webhook goes only after the guard has seen it in the list, and has read it once.
	deleteLate := func() {
		deleted := make(chan struct{})
		w.Inject(sandbox.DeleteWebhook, 1, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			select {
			case <-deleted:
				next.ServeHTTP(rw, r)
			case <-r.Context().Done():
			}
		})
		w.Inject(sandbox.ReadWebhook, 1, sandbox.Pass)
		w.Inject(sandbox.ReadWebhook, 1, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			w.Admin("DELETE", r.URL.Path, "")
			close(deleted)
			next.ServeHTTP(rw, r)
		})
	}
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("")},
		{
			Config:           strings.Replace(acc.WebhookWith(""), `"w"`, `"renamed"`, 1),
			ConfigPlanChecks: acc.Plan(plancheck.ExpectResourceAction(acc.Webhook, plancheck.ResourceActionDestroy), acc.Meanwhile(deleteLate)),
			PostApplyFunc:    func() { assert.NotEqual(t, "1001", w.Webhook().ID) },
		},
	})
}

func TestGuardDoesNotGuessWhenTheListFails(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register("https://other.example.com/")
	oddRow := sandbox.EditReply(func(row sandbox.Object) { row["events"] = []byte("null") })
	oddPage := func(rw http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(rw, `{"webhooks":[]}`) }
	var steps []resource.TestStep
	for _, fault := range []sandbox.Fault{sandbox.Status(503, ""), sandbox.ProxyPage(403), sandbox.ProxyPage(200), oddRow, oddPage} {
		steps = append(steps, resource.TestStep{
			PreConfig: func() {
				w.ClearFaults()
				w.Inject(sandbox.ListWebhooks, sandbox.Always, fault)
			},
			Config:      acc.WebhookWith(""),
			ExpectError: acc.Error("allow_duplicate = true skips this check"),
		})
	}
	w.Run(steps)
	assert.Zero(t, w.Requests()[sandbox.CreateWebhook])
}
