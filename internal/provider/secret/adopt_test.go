package secret_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// adopting imports the usual webhook, which Register has made, with a rotation.
func adopting(arguments string) string {
	return acc.RotationWith(arguments) + acc.ImportBlock(acc.Webhook, `id = "1001"`) + acc.ImportBlock(acc.Rotation, `id = "`+acc.HookURL+`"`)
}

func TestLiveWebhooksAndTheirSecretsAreAdoptedWithReadsAlone(t *testing.T) {
	const webhooks = 36
	for name, recipients := range map[string]string{"plain": "null", "encrypted": `["` + acc.AgeRecipient + `"]`} {
		t.Run(name, func(t *testing.T) {
			acc.Needs(t, acc.WriteOnly)
			receivers := http.NewServeMux()
			receiving := httptest.NewServer(receivers)
			t.Cleanup(receiving.Close)
			p := acc.NewProject(t, sandbox.Options{Forward: acc.ForwardTo(receiving.URL)})
			held, each := map[string]string{}, map[string]*acc.Receiver{}
			for i := range webhooks {
				name := fmt.Sprint("team", i)
				p.Register("https://hooks.example.com/" + name)
				held[name], each[name] = p.Webhooks()[i].Secrets[0], acc.NewReceiver(p.Clock)
				each[name].Hold(held[name])
				receivers.Handle("/"+name, each[name])
			}
			var published atomic.Int64
			p.Inject(sandbox.AnyRoute, sandbox.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				p.PublishCard()
				published.Add(1)
				next.ServeHTTP(w, r)
			})
			before := p.Webhooks()
			p.Setenv("TF_VAR_secrets", acc.JSON(t, held))
			p.Config(`
variable "secrets" {
  type      = map(string)
  ephemeral = true
}
locals { teams = toset(` + acc.JSON(t, slices.Collect(maps.Keys(held))) + `) }
import {
  for_each = local.teams
  to       = sursa_webhook.w[each.key]
  id       = "https://hooks.example.com/${each.key}"
}
import {
  for_each = local.teams
  to       = sursa_webhook_secret_rotation.r[each.key]
  id       = "https://hooks.example.com/${each.key}"
}
resource "sursa_webhook" "w" {
  for_each = local.teams
  url      = "https://hooks.example.com/${each.key}"
  events   = ["card.published"]
}
resource "sursa_webhook_secret_rotation" "r" {
  for_each           = local.teams
  webhook_id         = sursa_webhook.w[each.key].id
  rotate_after       = "90d"
  triggers           = { reason = "adopted" }
  age_recipients     = ` + recipients + `
  existing_secret_wo = var.secrets[each.key]
}`)
			output := p.Apply()
			assert.Contains(t, output, "72 imported, 0 added, 36 changed, 0 destroyed")
			assert.Contains(t, output, "adopts a secret on trust")
			assert.Equal(t, 1, strings.Count(output, "An imported webhook has no secret"))
			assert.Zero(t, acc.Writes(p.Requests()))
			assert.Equal(t, before, p.Webhooks())

			p.Advance(0)
			state := p.State()
			for team, secret := range held {
				assert.Len(t, each[team].Events(), int(published.Load()), "the receiver verified every delivery")
				address := fmt.Sprintf("%s[%q]", acc.Rotation, team)
				if name == "plain" {
					assert.Equal(t, secret, state.Text(address, "secret"))
					continue
				}
				assert.Equal(t, secret, acc.Decrypt(t, state.Text(address, "encrypted_secret")))
				acc.AssertAbsent(t, "the state", p.Read("terraform.tfstate"), secret)
			}
		})
	}
}

func TestAnOverdueSecretIsAdoptedFirstAndRotatedByTheNextApply(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register(acc.HookURL)
	w.RotateByHand()
	held, issued := w.Webhook().Secrets[0], w.Now()
	w.Advance(100 * acc.Day)
	respelled, err := verify.StandardSecret(held)
	require.NoError(t, err)
	config := adopting("rotate_after = \"90d\"\nexisting_secret_wo = \" " + respelled + "\\n\"")
	w.Run([]resource.TestStep{
		{Config: config, ExpectNonEmptyPlan: true, ConfigStateChecks: append(rotated(t, w, 1), w.Then(func(acc.State) {
			warnings := w.Warnings()
			assert.Contains(t, warnings, "dates from "+issued.Format("2006-01-02T"))
			assert.Contains(t, warnings, "The next apply rotates it")
		}, acc.Saved(acc.Rotation, "existing_secret_wo", knownvalue.Null()))...)},
		{Config: config, ConfigStateChecks: append(rotated(t, w, 2), acc.Saved(acc.Rotation, "previous_secret", knownvalue.StringExact(held)))},
	}, acc.WriteOnly)
}

func TestAnExistingSecretIsIgnoredExceptAfterAnImport(t *testing.T) {
	w := acc.NewWorld(t)
	config := acc.RotationWith(`existing_secret_wo = "` + verify.NewSecret() + `"`)
	w.Run([]resource.TestStep{
		{Config: config, ConfigStateChecks: rotated(t, w, 1)},
		{Config: config, Taint: []string{acc.Rotation}, ConfigStateChecks: rotated(t, w, 2)},
	}, acc.WriteOnly)
}

func TestAnImportWithoutASecretRotatesAndSaysSo(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register(acc.HookURL)
	w.Run([]resource.TestStep{
		{Config: adopting(""), ConfigPlanChecks: acc.Plan(acc.Meanwhile(w.RotateByHand)), ExpectError: acc.Error(sincePlan)},
		{Config: adopting(""), ConfigStateChecks: rotated(t, w, 2)},
		{
			ResourceName: acc.Rotation, ImportState: true, ImportStateId: "1001",
			ImportStateVerify: true, ImportStateVerifyIdentifierAttribute: "webhook_id",
			ImportStateVerifyIgnore: []string{"secret", "encrypted_secret", "status", "version"},
		},
	})
	assert.Contains(t, w.Warnings(), "rotates the secret of an existing webhook")
}

func TestImportByIdentityAndItsMistakes(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register(acc.HookURL)
	w.Register(acc.HookURL + "/other")
	config := func(importedID string) string {
		return acc.ImportBlock(acc.Rotation, `identity = { webhook_id = "`+importedID+`" }`) + `
resource "sursa_webhook_secret_rotation" "r" {
  webhook_id         = "1001"
  overlap_hours      = 0
  existing_secret_wo = "` + w.Webhooks()[0].Secrets[0] + `"
}`
	}
	w.Run([]resource.TestStep{
		{Config: config("404"), ExpectError: acc.Error(`No webhook has the id "404"`)},
		{Config: config("1002"), ExpectError: acc.Error("imported for webhook 1002, but its webhook_id is 1001")},
		{Config: config("1001"), ConfigStateChecks: []statecheck.StateCheck{
			statecheck.ExpectIdentityValue(acc.Rotation, tfjsonpath.New("webhook_id"), knownvalue.StringExact("1001")),
			acc.Saved(acc.Rotation, "secret", knownvalue.StringExact(w.Webhooks()[0].Secrets[0])),
		}},
	}, acc.Identities)
	assert.Zero(t, acc.Writes(w.Requests()))
}

func TestAnEmergencyRotationIsKeptAndAMalformedSecretIsNotQuoted(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewProject(t)
	p.Config(acc.RotationWith("")).Apply()
	p.RotateByHand()
	p.Do("state rm", acc.Rotation)
	p.Do("import", acc.Rotation, "1001")

	for _, malformed := range []string{"whsec_t0ps3cret!", "sk_t0ps3cret", ""} {
		output := p.Config(acc.RotationWith(`existing_secret_wo = "` + malformed + `"`)).Fails("plan")
		assert.Contains(t, output, "Invalid existing_secret_wo")
		assert.NotContains(t, output, "t0ps3cret")
	}
	assert.Contains(t, p.Config(acc.RotationWith(`existing_secret_wo = sursa_webhook.w.secret`)).Fails("plan"), "The secret to adopt is superseded")
	before := p.Webhook()
	p.Config(acc.RotationWith(`existing_secret_wo = "`+before.Secrets[0]+`"`) + acc.ToReceiver).Apply()
	assert.Equal(t, before, p.Webhook())
	assert.Equal(t, before.Secrets[0], p.Receiver.Held())
}

func TestAWronglyAdoptedSecretIsCorrectedWithoutRotating(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewProject(t)
	p.Register(acc.HookURL)
	right := p.Webhook().Secrets[0]
	giving := func(secret string) string {
		return adopting(`age_recipients = ["` + acc.AgeRecipient + `"]` + "\nexisting_secret_wo = " + strconv.Quote(secret))
	}
	p.Config(giving(verify.NewSecret())).Do("apply", "-auto-approve")
	assert.Contains(t, p.Config(giving(right)).Apply(), "adopts a secret on trust")
	assert.Equal(t, right, acc.Decrypt(t, p.State().Text(acc.Rotation, "encrypted_secret")))
	assert.Zero(t, acc.Writes(p.Requests()))
}

func TestOneApplyAdoptsAnEmergencyRotationAndRevokesTheSecretBeforeIt(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewProject(t)
	p.Register(acc.HookURL)
	p.Config(adopting("existing_secret_wo = "+strconv.Quote(p.Webhook().Secrets[0]))).Do("apply", "-auto-approve")
	p.RotateByHand()
	emergency := p.Webhook().Secrets[0]
	output := p.Config(adopting("overlap_hours = 0\nexisting_secret_wo = " + strconv.Quote(emergency))).Apply()
	assert.Contains(t, output, "rotated after this resource adopted a secret")
	assert.Contains(t, output, "revokes a webhook's previous secret")
	assert.Equal(t, []string{emergency}, p.Webhook().Secrets)
	assert.Equal(t, emergency, p.State().Secret())
}

func TestAPlaceholderIsNotAdopted(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewProject(t)
	for _, placeholder := range []string{"whsec_xxx", "whsec_" + strings.Repeat("x", 20)} {
		assert.Contains(t, p.Config(acc.AsAdvised(`existing_secret_wo = "`+placeholder+`"`)).Fails("validate"), "under 16 bytes")
	}
}
