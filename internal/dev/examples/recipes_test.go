package examples

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
)

func TestRecipeForTheCycle(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.Example(t, "recipes/cycle.tf")).Apply()
	assert.Equal(t, p.Webhook().Secrets[0], p.Receiver.Held())
}

func TestRecipeForMovingToAnotherState(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewProject(t)
	p.Config(acc.Example(t, "guides/getting-started/main.tf")).Apply()
	before := p.Webhook()
	oldState, secret := p.Read("terraform.tfstate"), p.Do("output", "-raw", "secret")

	p.Write("terraform.tfstate", "")
	p.Write("versions.tf", driver.RequiredProviders)
	p.Config(acc.Example(t, "guides/importing/adopt.tf")).Apply("-var=search_secret=" + secret)
	assert.Equal(t, secret, p.State().Text("sursa_webhook_secret_rotation.search", "secret"))

	p.Write("terraform.tfstate", oldState)
	p.Config(acc.Example(t, "recipes/hand-over.tf")).Apply()
	assert.NotContains(t, p.Read("terraform.tfstate"), secret)
	assert.Equal(t, before.Secrets, p.Webhook().Secrets)
}

func TestRecipeForATokenInTheURL(t *testing.T) {
	p := acc.NewProject(t)
	p.Setenv("TF_VAR_gateway_token", "t0ken&")
	assert.NotContains(t, p.Config(acc.Example(t, "recipes/token.tf")).Apply(), "t0ken")
	assert.Equal(t, acc.HookURL+"?token=t0ken%26", p.Webhook().URL)
}

func TestRecipeForTestingTheEphemeralResource(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewBuiltProject(t)
	p.Write("ephemeral.tftest.hcl", acc.Example(t, "recipes/ephemeral.tftest.hcl"))
	assert.Contains(t, p.Config(acc.Example(t, "stores/aws-write-only/main.tf")).Do("test"), "1 passed, 0 failed")
	assert.Empty(t, p.Requests())
}

func TestTheImportingGuidesVariableWorksUnderTerraformTest(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewBuiltProject(t)
	imports := regexp.MustCompile(`(?s)import \{.*?}`)
	p.Write("main.tftest.hcl", "variables {\nsearch_secret = \"\"\n}\nrun \"applies\" {}")
	assert.Contains(t, p.Config(imports.ReplaceAllString(acc.Example(t, "guides/importing/adopt.tf"), "")).Do("test"), "1 passed, 0 failed")
}
