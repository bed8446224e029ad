package acceptance

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const rotationExample = "resources/sursa_webhook_secret_rotation/resource.tf"

func example(t *testing.T, name string) string {
	content, err := os.ReadFile(driver.InRepository("examples/" + name))
	require.NoError(t, err)
	return string(content)
}

// wholeConfig is config for text that may have its own required_providers.
func (p *project) wholeConfig(hcl string) *project {
	if strings.Contains(hcl, "required_providers") {
		p.write("versions.tf", "")
	}
	if strings.Contains(hcl, `provider "sursa"`) {
		p.write("provider.tf", "")
	}
	return p.config(hcl)
}

func TestEveryExampleValidates(t *testing.T) {
	markers := map[string]feature{`action "`: actions, `ephemeral "`: ephemerals, "provider::": functions, "identity = {": identities}
	require.NoError(t, fs.WalkDir(os.DirFS(driver.InRepository("examples")), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".tf" {
			return err
		}
		t.Run(name, func(t *testing.T) {
			hcl := example(t, name)
			for marker, f := range markers {
				if strings.Contains(hcl, marker) {
					needs(t, f)
				}
			}
			// A fragment builds on the example that declares what it refers to.
			if strings.HasPrefix(name, "guides/monitoring/") && filepath.Base(name) != "main.tf" {
				hcl += example(t, "guides/monitoring/main.tf")
			} else if strings.Contains(hcl, ".search") && !strings.Contains(hcl, `resource "sursa_webhook" "search"`) {
				hcl += example(t, rotationExample)
			}
			newProject(t).wholeConfig(hcl).run("validate")
		})
		return nil
	}))
}

func TestReadmeConfiguration(t *testing.T) {
	p := newProject(t)
	p.wholeConfig(regexp.MustCompile("(?s)```hcl\n(.*?)```").FindStringSubmatch(example(t, "../README.md"))[1]).apply()
	assert.Equal(t, p.webhook().Secrets[0], p.receiver.held())
}

func TestRotationAndLeakGuides(t *testing.T) {
	p := newProject(t)
	rotation := example(t, rotationExample)
	p.config(rotation).apply()
	p.Advance(91 * day)
	p.publishDuring(func() { p.apply() })
	require.Equal(t, 2, p.webhook().Rotations)

	p.config(rotation + example(t, "resources/sursa_webhook_secret_revocation/resource.tf")).apply()
	leaked := p.receiver.held()
	require.Equal(t, []string{leaked}, p.webhook().Secrets)

	p.config(rotation).apply()
	p.publishDuring(func() { p.config(example(t, "guides/leak/main.tf")).apply() })
	assert.Equal(t, []string{p.receiver.held()}, p.webhook().Secrets)
	assert.False(t, p.verifies(leaked))
}

func TestImportGuideForOlderCLIs(t *testing.T) {
	p := newProject(t, sandbox.Options{StringIDs: true})
	for i := range 3 {
		p.register(fmt.Sprint(hookURL, i))
	}
	p.config(example(t, "guides/importing/inventory.tf")).apply()
	imports, err := p.cli.Run(t.Context(), "output", "-raw", "imports")
	require.NoError(t, err)
	p.config(imports).run("plan", "-generate-config-out=generated.tf")
	assert.Contains(t, p.apply(), "3 imported, 0 added, 0 changed, 0 destroyed")
}

func TestMonitoringGuideFindsMissedEvents(t *testing.T) {
	p := newProject(t)
	p.setenv("TF_VAR_since", p.Now().Format(time.DateOnly))
	beforeTheWebhook := p.publish()
	p.config(example(t, "guides/monitoring/main.tf")).apply()
	p.receiver.hold(p.webhook().Secrets[0])
	p.publish()
	p.Publish(sandbox.Event{Type: "card.archived"})
	p.Advance(0)
	p.write("feed.tf", example(t, "guides/monitoring/feed.tf"))
	p.apply()
	assert.Equal(t, `["`+beforeTheWebhook+`"]`, p.output("missed_events"))
}

func TestStandardSecretSuitsTheStandardWebhooksLibrary(t *testing.T) {
	needs(t, functions)
	p := newProject(t)
	rotation, _, _ := strings.Cut(example(t, rotationExample), "# Wherever")
	p.config(rotation + example(t, "functions/standard_secret/function.tf") + example(t, "functions/verify_signature/function.tf")).apply()
	_, err := standardwebhooks.NewWebhook(p.webhook().Secrets[0])
	require.Error(t, err, "the library refuses Sursa's spelling")
	_, err = standardwebhooks.NewWebhook(p.receiver.held())
	require.NoError(t, err)
	assert.True(t, p.verifies(p.receiver.held()))
	assert.Equal(t, "true", p.output("is_genuine"))
}

func TestExampleModulePassesItsTerraformTest(t *testing.T) {
	needs(t, testCommand)
	p := newBuiltProject(t)
	p.write("rotation.tftest.hcl", example(t, "modules/rotating-webhook/rotation.tftest.hcl"))
	assert.Contains(t, p.wholeConfig(example(t, "modules/rotating-webhook/main.tf")).run("test"), "2 passed, 0 failed")
	assert.Equal(t, 2, p.Requests()[sandbox.RotateSecret])
	assert.Empty(t, p.Webhooks())
}
