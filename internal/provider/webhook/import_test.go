package webhook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestImportChangesNothingAndSaysHowToGetASecret(t *testing.T) {
	for name, argument := range map[string]string{
		"id":       `id = " 1001\n"`,
		"url":      `id = "https://Hooks.Example.com:443/sursa"`,
		"identity": `identity = { id = "1001" }`,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "identity" {
				acc.Needs(t, acc.Identities)
			}
			w := acc.NewWorld(t)
			require.Equal(t, "1001", w.Register(acc.HookURL))
			before := w.Webhook()
			w.Run([]resource.TestStep{{
				Config:           strings.Replace(acc.WebhookWith(""), "hooks.", "HOOKS.", 1) + acc.ImportBlock(acc.Webhook, argument),
				ConfigPlanChecks: acc.Plan(plancheck.ExpectResourceAction(acc.Webhook, plancheck.ResourceActionNoop)),
				ConfigStateChecks: w.Then(func(acc.State) {
					assert.Contains(t, w.Warnings(), "add a sursa_webhook_secret_rotation")
					assert.Equal(t, before, w.Webhook())
					assert.Zero(t, acc.Writes(w.Requests()))
				}, acc.Saved(acc.Webhook, "secret", knownvalue.Null())),
			}})
		})
	}
}

func TestImportCommand(t *testing.T) {
	w := acc.NewWorld(t)
	first, second := w.Register(acc.HookURL), w.Register(acc.HookURL)
	importing := func(id, want string) resource.TestStep {
		step := resource.TestStep{Config: acc.WebhookWith(""), ResourceName: acc.Webhook, ImportState: true, ImportStateId: id, ImportStatePersist: true}
		if want != "" {
			step.ExpectError = acc.Error(want)
		}
		return step
	}
	w.Run([]resource.TestStep{
		importing(acc.HookURL, "use one of their ids: "+first+", "+second),
		importing(acc.HookURL+"/", "a trailing slash"),
		importing("999", `No webhook has the id "999"`),
		importing(first+"/deliveries", "No webhook has the id"),
		importing("..", "is not an id"),
		importing(second, ""),
		{Config: acc.WebhookWith(""), PlanOnly: true},
	})
}

func TestGeneratedConfigurationPlansNothing(t *testing.T) {
	p := acc.NewProject(t)
	id := p.Register(acc.HookURL)
	p.ByHand("PATCH", "/"+id, `{"description":"Süß \"quoted\" ${not_a_variable}","payload":"thin"}`)
	p.Config(acc.ImportBlock(acc.Webhook, `id = "`+id+`"`)).Do("plan", "-generate-config-out=generated.tf")
	p.Do("validate")
	assert.Contains(t, p.Apply(), "1 imported, 0 added, 0 changed, 0 destroyed")
}

func TestQueryAdoptsAWholeAccount(t *testing.T) {
	acc.Needs(t, acc.Queries)
	p := acc.NewProject(t)
	for i := range 230 {
		p.Register(fmt.Sprint(acc.HookURL, i))
	}
	p.PublishCard()
	before := p.Webhooks()
	p.Write("all.tfquery.hcl", acc.Example(t, "list-resources/sursa_webhook/list-resource.tfquery.hcl"))
	p.Do("query", "-generate-config-out=generated.tf")
	assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 4, sandbox.ListWebhooks: 4}, p.Requests())
	assert.Contains(t, p.Apply(), "230 imported, 0 added, 0 changed, 0 destroyed")
	assert.Equal(t, before, p.Webhooks())
	assert.LessOrEqual(t, p.Requests()[sandbox.AnyRoute], 2*(10+2)+1, "each of the two plans reads ten webhooks and two pages, and the first one the feed")
}

func TestQueryFiltersAndWarnsOfItsLimit(t *testing.T) {
	acc.Needs(t, acc.Queries)
	p := acc.NewProject(t)
	for _, name := range []string{"a", "b", "c"} {
		p.Register("https://" + name + ".example.com/p4tht0ken?token=hunter2")
	}
	p.ByHand("PATCH", "/1001", `{"events":["question.asked"]}`)
	p.Write("some.tfquery.hcl", `
list "sursa_webhook" "some" {
  provider = sursa
  limit    = 1
  config {
    status = "Active"
    event  = "card.*"
  }
}`)
	output := p.Do("query")
	assert.Contains(t, output, "id=1002 b.example.com")
	assert.NotContains(t, output, "id=1001")
	assert.NotContains(t, output, "id=1003")
	assert.Contains(t, output, "2 webhooks match, but the list block's limit is 1")
	acc.AssertAbsent(t, "the listing", output, "p4tht0ken", "hunter2")
}
