package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func importBlock(argument string) string {
	return "\nimport {\n  to = sursa_webhook.w\n  " + argument + "\n}\n"
}

func TestImportChangesNothingAndSaysHowToGetASecret(t *testing.T) {
	for name, argument := range map[string]string{
		"id":       `id = " 1001\n"`,
		"url":      `id = "https://Hooks.Example.com:443/sursa"`,
		"identity": `identity = { id = "1001" }`,
	} {
		t.Run(name, func(t *testing.T) {
			if name == "identity" {
				needs(t, identities)
			}
			p := newProject(t)
			require.Equal(t, "1001", p.register(hookURL))
			before := p.webhook()
			output := p.config(strings.Replace(webhookWith(""), "hooks.", "HOOKS.", 1) + importBlock(argument)).apply()
			assert.Contains(t, output, "1 imported, 0 added, 0 changed, 0 destroyed")
			assert.Contains(t, output, "add a sursa_webhook_secret_rotation")
			assert.Equal(t, "null", p.state(webhookAddress).text("secret"))
			assert.Equal(t, before, p.webhook())
			requests := p.Requests()
			assert.Equal(t, requests[sandbox.AnyRoute], requests[sandbox.ReadWebhook]+requests[sandbox.ListWebhooks], "only GETs")
		})
	}
}

func TestImportCommand(t *testing.T) {
	p := newProject(t)
	first, second := p.register(hookURL), p.register(hookURL)
	p.config(webhookWith(""))
	assert.Contains(t, p.fails("import", webhookAddress, hookURL), "use one of their ids: "+first+", "+second)
	assert.Contains(t, p.fails("import", webhookAddress, hookURL+"/"), "a trailing slash")
	assert.Contains(t, p.fails("import", webhookAddress, "999"), `No webhook has the id "999"`)
	assert.Contains(t, p.fails("import", webhookAddress, first+"/deliveries"), "No webhook has the id")
	assert.Contains(t, p.fails("import", webhookAddress, ".."), "is not an id")
	p.run("import", webhookAddress, second)
	p.planIsEmpty()
}

func TestGeneratedConfigurationPlansNothing(t *testing.T) {
	p := newProject(t)
	id := p.register(hookURL)
	p.admin("PATCH", "/"+id, `{"description":"Süß \"quoted\" ${not_a_variable}","payload":"thin"}`)
	p.config(importBlock(`id = "`+id+`"`)).run("plan", "-generate-config-out=generated.tf")
	p.run("validate")
	assert.Contains(t, p.apply(), "1 imported, 0 added, 0 changed, 0 destroyed")
}

func TestQueryAdoptsAWholeAccount(t *testing.T) {
	needs(t, queries)
	p := newProject(t)
	for i := range 230 {
		p.register(fmt.Sprint(hookURL, i))
	}
	before := p.Webhooks()
	p.write("all.tfquery.hcl", example(t, "list-resources/sursa_webhook/list-resource.tfquery.hcl"))
	p.run("query", "-generate-config-out=generated.tf")
	assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 2, sandbox.ListWebhooks: 2}, p.Requests())
	assert.Contains(t, p.apply(), "230 imported, 0 added, 0 changed, 0 destroyed")
	assert.Equal(t, before, p.Webhooks())
	assert.LessOrEqual(t, p.Requests()[sandbox.AnyRoute], 2*(10+2), "each of the two plans reads ten webhooks and two pages")
}

func TestQueryFiltersAndWarnsOfItsLimit(t *testing.T) {
	needs(t, queries)
	p := newProject(t)
	for _, name := range []string{"a", "b", "c"} {
		p.register("https://" + name + ".example.com/?token=hunter2")
	}
	p.admin("PATCH", "/1001", `{"events":["question.asked"]}`)
	p.write("some.tfquery.hcl", `
list "sursa_webhook" "some" {
  provider = sursa
  limit    = 1
  config {
    status = "Active"
    event  = "card.*"
  }
}`)
	output := p.run("query")
	assert.Contains(t, output, "id=1002 https://b.example.com/?[redacted]")
	assert.NotContains(t, output, "id=1001")
	assert.NotContains(t, output, "id=1003")
	assert.Contains(t, output, "2 webhooks match, but the list block's limit is 1")
}
