//go:build integration

package integration

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func (p *project) applies() string {
	p.t.Helper()
	output := p.Do("apply", "-auto-approve")
	assert.NotContains(p.t, output, "Warning")
	return output
}

func TestTheReceiverRefusesNoDeliveryWithEachStore(t *testing.T) {
	for recipe, start := range map[string]func(*testing.T) store{
		"vault": startVault, "vault-write-only": startVault, "aws": startSecretsManager, "aws-write-only": startSecretsManager,
	} {
		t.Run(recipe, func(t *testing.T) {
			p := newProject(t, start)
			p.Config(acc.Example(t, "stores/"+recipe+"/main.tf")).Write("test_override.tf", impatient)
			p.Do("init")
			stop := p.publishSteadily()
			printed := p.applies()
			p.requireHandedOver(1)
			p.Advance(2 * time.Minute) // for the retry of what came before the receiver's first secret
			everIssued := p.Webhook().Secrets

			for i, cause := range []func(){
				func() { p.changeTrigger("main.tf", "audit") },
				func() { p.Advance(91 * acc.Day) },
				func() { p.changeTrigger("main.tf", "someone left") },
				func() { p.changeTrigger("main.tf", "leaked") },
			} {
				p.Write("old-secret.txt", p.Webhook().Secrets[0])
				cause()
				printed += p.applies()
				p.requireHandedOver(2 + i)
				everIssued = append(everIssued, p.Webhook().Secrets...)
			}
			exitCode, output := p.run(acc.Binary(t), "confirm", p.Webhook().ID, "-secret-file", "old-secret.txt", "-wait", "0s")
			assert.Equal(t, 2, exitCode, "the leaked secret is out: %s", output)

			printed += p.denyAWrite()
			if strings.HasPrefix(recipe, "vault") { // whose provider has saved the write as done
				assert.Contains(t, p.ApplyFails(), "refuses the secret")
				assert.Len(t, p.Webhook().Secrets, 2)
				p.Do("state rm", "vault_kv_secret_v2.search")
			}
			printed += p.applies()
			p.requireHandedOver(6)
			assert.NotContains(t, p.PlanIsEmpty(), "Warning")
			p.assertAllArrived(stop())

			everIssued = append(everIssued, p.Webhook().Secrets...)
			acc.AssertAbsent(t, "the output", printed, everIssued...)
			if strings.HasSuffix(recipe, "write-only") {
				acc.AssertAbsent(t, "state", p.Read("terraform.tfstate")+p.Read("terraform.tfstate.backup"), everIssued...)
			}
		})
	}
}

// denyAWrite rotates while the store takes no write, and then gives the rights back.
func (p *project) denyAWrite() (output string) {
	p.store.allowWrites(p, false)
	defer p.store.allowWrites(p, true)
	p.changeTrigger("main.tf", "denied")
	output = p.ApplyFails()
	assert.Contains(p.t, output, "permission denied")
	return output
}

func TestWithoutTheConfirmationADeniedWriteToVaultCutsTheReceiverOff(t *testing.T) {
	p := newProject(t, startVault)
	confirmation := regexp.MustCompile(`(?s)resource "sursa_webhook_secret_confirmation".*?\n}\n`)
	recipe := confirmation.ReplaceAllString(acc.Example(t, "stores/vault/main.tf"), "")
	p.Config(strings.Replace(recipe, "sursa_webhook_secret_confirmation.search", "vault_kv_secret_v2.search", 1)).Do("init")
	p.applies()
	p.denyAWrite()
	p.applies()
	event := p.PublishCard()
	p.Advance(0)
	_, refused := p.receiver.saw()
	assert.Equal(t, []string{event}, refused)
}

func TestTheEncryptionGuideImportsAndChecksItsKeyFirst(t *testing.T) {
	p := newProject(t, startVault)
	id := p.Register(acc.HookURL)
	p.Config(acc.Example(t, "stores/vault-write-only/main.tf")).Do("init")
	p.Do("import", "sursa_webhook.search", id)
	p.Do("import", "sursa_webhook_secret_rotation.search", id)
	for _, mistake := range []string{"", "key.txt"} {
		assert.Contains(t, p.ApplyFails("-var=age_identity="+mistake), "not the name of its file")
	}
	assert.Zero(t, p.Webhook().Rotations)
	p.Apply()
	p.requireHandedOver(1)
}

func TestTheOtherExamplesForAWSRotateInOneApply(t *testing.T) {
	p := newProject(t, startSecretsManager)
	p.Config(acc.Example(t, "recipes/cycle.tf") + acc.Example(t, "functions/standard_secret/function.tf")).Do("init")
	p.applies()
	p.Write("test_override.tf", `resource "sursa_webhook_secret_rotation" "search" { triggers = { n = 2 } }`)
	p.applies()
	current := p.Webhook().Secrets[0]
	respelled, err := verify.StandardSecret(current)
	require.NoError(t, err)
	for name, want := range map[string]string{entryName: current, "search/standard-webhooks": respelled} {
		stored, err := p.store.read(name)
		require.NoError(t, err)
		assert.Equal(t, want, stored)
	}
}

func TestTheFleetHandsEachSecretOver(t *testing.T) {
	p := newProject(t, startVault)
	staging := p.AddOrganisation()
	p.Setenv("TF_VAR_api_keys", fmt.Sprintf(`{ production = %q, staging = %q }`, p.APIKey(), staging.APIKey()))
	p.Write("versions.tf", "")
	p.copy("fleet", ".")
	p.copy("modules", "../modules")
	p.Write("fleet-vault.tf", acc.Example(t, "stores/fleet-vault.tf"))
	p.Write("teams.yaml", strings.Replace(p.Read("teams.yaml"), "https://search.example.com/sursa", acc.HookURL, 1))
	p.Do("init")
	p.applies()

	stop := p.publishSteadily()
	p.Write("teams.yaml", p.Read("teams.yaml")+"  billing:\n    url: https://billing.example.com/sursa\n    store_entry: billing\n")
	assert.Contains(t, p.applies(), "5 added, 0 changed", "a new team")
	p.Advance(91 * acc.Day)
	p.applies()
	for _, webhook := range append(p.Webhooks(), staging.Webhooks()...) {
		assert.Equal(t, 2, webhook.Rotations)
		assert.Len(t, webhook.Secrets, 1)
	}

	p.Write("teams.yaml", strings.Replace(p.Read("teams.yaml"), "  search:\n", "  discovery:\n    description: search\n", 1))
	p.Write("moved.tf", "moved {\nfrom = module.production[\"search\"]\nto = module.production[\"discovery\"]\n}")
	assert.Contains(t, p.applies(), "0 added, 0 changed, 0 destroyed", "a renamed team")
	p.assertAllArrived(stop())
}
