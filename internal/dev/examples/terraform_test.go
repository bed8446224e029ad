package examples

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
)

func TestMain(m *testing.M) { acc.Main(m) }

const (
	rotationExample = "resources/sursa_webhook_secret_rotation/resource.tf"
	recipe          = "stores/aws/main.tf"
)

// These need other files, something in state or the Vault provider, and have tests of their own.
var needsMoreThanItself = regexp.MustCompile(`^fleet/|^modules/|from-restapi|hand-over|vault|terragrunt`)

var secretResource = regexp.MustCompile(`(resource "sursa_webhook_secret_\w+") "search"`)

func TestEveryExampleValidates(t *testing.T) {
	t.Parallel()
	markers := map[string]acc.Feature{
		`action "`: acc.Actions, "ephemeral": acc.WriteOnly, "provider::": acc.Functions, "identity = {": acc.Identities,
	}
	require.NoError(t, fs.WalkDir(os.DirFS(driver.InRepository("examples")), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".tf" || needsMoreThanItself.MatchString(name) {
			return err
		}
		t.Run(name, func(t *testing.T) {
			hcl := acc.Example(t, name)
			for marker, feature := range markers {
				if strings.Contains(hcl, marker) {
					acc.Needs(t, feature)
				}
			}
			// A fragment builds on the recipe, which declares what it refers to.
			if strings.Contains(hcl, ".search") && !strings.Contains(hcl, `resource "sursa_webhook" "search"`) {
				hcl = secretResource.ReplaceAllString(hcl, `$1 "fragment"`) + acc.Example(t, recipe)
			}
			acc.NewProject(t).Config(hcl).Do("validate")
		})
		return nil
	}))
}

// Package integration runs that recipe.
func TestTheReadmeShowsTheRecipeForVault(t *testing.T) {
	assert.Contains(t, acc.Example(t, "../README.md"), "```hcl\n"+acc.Example(t, "stores/vault/main.tf")+"```")
}

func TestTheRecipeRotatesOnScheduleAndAfterALeakWithoutAWarning(t *testing.T) {
	w := acc.NewWorld(t)
	// The test library provides the providers itself.
	config := regexp.MustCompile(`(?s)^terraform \{.*?\n}`).ReplaceAllString(acc.Example(t, recipe), "")
	var stopTraffic func()
	var before string
	start := func() {
		before = w.Receiver.Held()
		stopTraffic = w.Traffic()
	}
	handedOver := w.Then(func(acc.State) {
		stopTraffic()
		assert.Equal(t, []string{w.Receiver.Held()}, w.Webhook().Secrets)
		assert.NotEqual(t, before, w.Receiver.Held())
		assert.Empty(t, w.Warnings())
	})
	w.Run([]resource.TestStep{
		{Config: config},
		{
			PreConfig: func() {
				w.Advance(91 * acc.Day)
				start()
			},
			Config: config, ConfigStateChecks: handedOver,
		},
		{PreConfig: start, Config: strings.Replace(config, "initial", "leaked", 1), ConfigStateChecks: handedOver},
	})
}

func TestAdoptionGuide(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewProject(t)
	p.Register(acc.HookURL)
	before := p.Webhook()
	p.Config(acc.Example(t, "guides/importing/adopt.tf")).Apply("-var=search_secret=" + before.Secrets[0])
	assert.Equal(t, before, p.Webhook())
	assert.Equal(t, before.Secrets[0], p.State().Text("sursa_webhook_secret_rotation.search", "secret"))
}

func TestImportGuideForOlderCLIs(t *testing.T) {
	p := acc.NewProject(t, acc.Playing("string-ids"))
	for i := range 3 {
		p.Register(fmt.Sprint(acc.HookURL, i))
	}
	p.Config(acc.Example(t, "guides/importing/inventory.tf")).Apply()
	imports, err := p.CLI.Run(t.Context(), "output", "-raw", "imports")
	require.NoError(t, err)
	p.Config(imports).Do("plan", "-generate-config-out=generated.tf")
	assert.Contains(t, p.Apply(), "3 imported, 0 added, 0 changed, 0 destroyed")
}

func TestStandardSecretSuitsTheStandardWebhooksLibrary(t *testing.T) {
	w := acc.NewWorld(t)
	config := acc.Example(t, rotationExample)
	for _, function := range []string{"standard_secret", "verify_signature", "verify_signature_base64"} {
		config += acc.Example(t, "functions/"+function+"/function.tf")
	}
	w.Run([]resource.TestStep{{Config: config, ConfigStateChecks: w.Then(func(acc.State) {
		_, err := standardwebhooks.NewWebhook(w.Webhook().Secrets[0])
		require.Error(t, err, "the library refuses Sursa's spelling")
		_, err = standardwebhooks.NewWebhook(w.Receiver.Held())
		require.NoError(t, err)
		assert.True(t, w.Verifies(w.Receiver.Held()))
	},
		statecheck.ExpectKnownOutputValue("is_genuine", knownvalue.Bool(true)),
		statecheck.ExpectKnownOutputValue("are_bytes_genuine", knownvalue.Bool(true)),
	)}}, acc.Functions)
}

func TestMockDefaultsPassTheValidators(t *testing.T) {
	acc.Needs(t, acc.MockProviders)
	p := acc.NewBuiltProject(t)
	require.NoError(t, os.Mkdir(filepath.Join(p.CLI.Dir, "mocks"), 0o700))
	p.Write("mocked.tftest.hcl", acc.Example(t, "mocks/mocked.tftest.hcl"))
	p.Write("mocks/sursa.tfmock.hcl", "")
	p.Config(acc.Example(t, recipe) + acc.Example(t, "functions/standard_secret/function.tf"))
	assert.Contains(t, p.Fails("test"), "Error", "the random values do not do")

	p.Write("mocks/sursa.tfmock.hcl", acc.Example(t, "mocks/sursa.tfmock.hcl"))
	assert.Contains(t, p.Do("test"), "1 passed, 0 failed")
	assert.Empty(t, p.Requests())
}
