package examples

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// copyExample puts a directory of examples/ at a path that is relative to the project.
func copyExample(t *testing.T, p *acc.Project, from, to string) {
	require.NoError(t, os.CopyFS(filepath.Join(p.CLI.Dir, to), os.DirFS(driver.InRepository("examples/"+from))))
}

func TestExampleModulePassesItsTerraformTest(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewBuiltProject(t)
	p.Write("versions.tf", "")
	copyExample(t, p, "modules/rotating-webhook", ".")
	output := p.Do("test")
	assert.Contains(t, output, "5 passed, 0 failed")
	requests := p.Requests()
	assert.Equal(t, 3, requests[sandbox.RotateSecret])
	assert.Equal(t, 1, requests[sandbox.RevokeSecret])
	assert.Empty(t, p.Webhooks(), output)
}

func TestFleetAdoptsRenamesAndRotatesInTwoOrganisations(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewBuiltProject(t)
	staging := p.AddOrganisation()
	p.Write("versions.tf", "")
	copyExample(t, p, "fleet", ".")
	copyExample(t, p, "modules", "../modules")
	p.Setenv("TF_VAR_api_keys", fmt.Sprintf(`{ production = %q, staging = %q }`, p.APIKey(), staging.APIKey()))
	p.Do("init")
	edit := func(from, to string) { p.Write("teams.yaml", strings.Replace(p.Read("teams.yaml"), from, to, 1)) }

	p.Register(acc.HookURL)
	held := p.Webhook().Secrets[0]
	edit("production:\n", "production:\n  billing:\n    url: "+acc.HookURL+"\n    adopt: true\n    evnts: [a.b]\n")
	secrets := fmt.Sprintf(`-var=existing_secrets={ "production/billing" = %q }`, held)
	assert.Contains(t, p.Fails("plan", secrets), "unknown settings (production/billing: evnts)")
	edit("    evnts: [a.b]\n", "")
	assert.Contains(t, p.Fails("plan"), "Pass the secret of each of: production/billing")
	assert.Contains(t, p.Do("apply", "-auto-approve", secrets), "2 imported, 6 added")
	assert.Equal(t, []string{held}, p.Webhooks()[0].Secrets)
	assert.Len(t, p.Webhooks(), 3)
	assert.Len(t, staging.Webhooks(), 1)

	before := p.Webhooks()
	edit("    adopt: true\n", "")
	assert.Contains(t, p.Fails("plan", secrets), "only for teams that have")
	edit("  audit:\n", "  compliance:\n    description: audit\n")
	p.Write("moved.tf", "moved {\nfrom = module.production[\"audit\"]\nto = module.production[\"compliance\"]\n}")
	p.Apply()
	assert.Equal(t, before, p.Webhooks(), "a rename changes nothing in Sursa")

	var webhooks map[string]struct {
		NextRotationAt time.Time `json:"next_rotation_at"`
	}
	require.NoError(t, json.Unmarshal([]byte(p.Do("output", "-json", "webhooks")), &webhooks))
	assert.Greater(t, webhooks["production/search"].NextRotationAt.Sub(webhooks["production/compliance"].NextRotationAt).Abs(), time.Hour)
	p.Advance(91 * acc.Day)
	assert.Contains(t, p.Apply(), "0 added, 4 changed")
	assert.Equal(t, held, p.Webhooks()[0].Secrets[1], "the adopted secret has its overlap")
	assert.Contains(t, p.Do("output", "-json", "secrets"), staging.Webhooks()[0].Secrets[0])

	edit("  billing:\n", "  billing:\n    confirmed_rotated_at: \"2100-01-01T00:00:00Z\"\n")
	assert.Contains(t, p.ApplyFails(), "is in the future")
	assert.Len(t, p.Webhooks()[0].Secrets, 2, "nothing was revoked")
}
