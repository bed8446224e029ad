package provider_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestMain(m *testing.M) { acc.Main(m) }

func TestAPIKeyIsNeededOnlyOnceTheAPIIsCalled(t *testing.T) {
	w := acc.NewWorld(t)
	withoutKey := acc.RotationWith("") + fmt.Sprintf("\nprovider \"sursa\" { endpoint = %q }", w.Endpoint)
	w.Run([]resource.TestStep{
		{Config: withoutKey, PlanOnly: true, ExpectNonEmptyPlan: true},
		{Config: withoutKey, ExpectError: acc.Error("Missing Sursa API key")},
	})
	assert.Empty(t, w.Requests())
}

// The environment of a built project names the sandbox, which a fallback would reach.
func TestUnknownOrEmptyProviderConfigurationSendsNothing(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Config(acc.RotationWith("")).Apply()
	p.Requests()
	p.Write("provider.tf", acc.ProviderAt("http://me:hunter2@api.example.com", "k", ""))
	output := p.Fails("plan")
	assert.Contains(t, output, "Invalid endpoint")
	assert.NotContains(t, output, "hunter2")

	for argument, value := range map[string]string{"endpoint": p.Endpoint, "api_key": p.APIKey()} {
		p.Write("provider.tf", fmt.Sprintf(`provider "sursa" { %s = "" }`, argument))
		assert.Contains(t, p.Fails("plan"), "set "+argument+" to null")
		p.Write("provider.tf", fmt.Sprintf("resource \"terraform_data\" \"later\" { input = %q }\nprovider \"sursa\" { %s = terraform_data.later.output }", value, argument))
		assert.Contains(t, p.Do("plan"), "not refreshed")
	}
	assert.Empty(t, p.Requests())
	assert.Contains(t, p.Apply(), "1 added, 0 changed, 0 destroyed")
}

func TestTerraformAttachesToAProviderStartedForDebugging(t *testing.T) {
	p := acc.NewProject(t)
	debugged := exec.CommandContext(t.Context(), acc.Binary(t), "-debug")
	debugged.Env = p.CLI.Env
	output, err := debugged.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, debugged.Start())
	t.Cleanup(func() { _ = debugged.Wait() }) // the test's context has ended it
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if _, quoted, found := strings.Cut(lines.Text(), "TF_REATTACH_PROVIDERS="); found {
			p.Setenv("TF_REATTACH_PROVIDERS", strings.Trim(quoted, "'"))
			break
		}
	}
	p.Write("versions.tf", strings.Replace(driver.RequiredProviders, driver.ProviderSource, driver.Hosts[0]+"/"+driver.ProviderSource, 1))
	p.Inject(sandbox.CreateWebhook, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		assert.Regexp(t, `sursa/\d+\.\d+\.\d+`, r.UserAgent(), "and not the one in the test's process")
		next.ServeHTTP(w, r)
	})
	p.Config(acc.WebhookWith("")).Apply()
	assert.Len(t, p.Webhooks(), 1)
}
