package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// job is a project whose shell has the tools under the names that the examples use.
type job struct {
	*acc.Project
	t *testing.T
}

func newJob(t *testing.T) job {
	conftest := acc.Tool(t, "conftest")
	p, bin := acc.NewBuiltProject(t), t.TempDir()
	for name, path := range map[string]string{"terraform": p.CLI.Path, "conftest": conftest, "terraform-provider-sursa": acc.Binary(t)} {
		require.NoError(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	p.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	copyExample(t, p, "pipeline/policy", "policy")
	return job{p, t}
}

func (j job) shell(script string) (output string, passed bool) {
	command := exec.CommandContext(j.t.Context(), "bash", "-eo", "pipefail", "-c", script)
	command.Dir, command.Env = j.CLI.Dir, j.CLI.Env
	printed, err := command.CombinedOutput()
	return string(printed), err == nil
}

// runNightly runs the workflow's own steps, until one fails. Installing is left to the rehearsal.
func (j job) runNightly() (output string, passed bool) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	require.NoError(j.t, yaml.Unmarshal([]byte(acc.Example(j.t, "pipeline/nightly.yml")), &workflow))
	script := ""
	for _, step := range workflow.Jobs["rotate"].Steps {
		if step.Run != "" && !strings.HasPrefix(step.Name, "Install") {
			script += "(" + strings.Replace(step.Run, "terraform init", "", 1) + "\n)\n"
		}
	}
	return j.shell(script)
}

// review returns what the policy says of the next plan, and applies it.
func (j job) review(config string) (verbs []string) {
	j.Config(config).Do("plan", "-out=review.plan")
	output, passed := j.shell("terraform show -json review.plan | conftest test --parser json -")
	require.True(j.t, passed, output)
	for _, verb := range []string{"adopts", "rotates", "revokes"} {
		if strings.Contains(output, verb+" a secret") {
			verbs = append(verbs, verb)
		}
	}
	j.Do("apply", "review.plan")
	return verbs
}

func TestTheNightlyJobRotatesOnlyWhatIsDue(t *testing.T) {
	j := newJob(t)
	config := strings.Replace(acc.Example(t, recipe), "  secret     =", "timeout = \"1ms\"\nsecret =", 1)
	j.Config(config).Apply()
	j.Advance(91 * acc.Day)
	j.Do("plan", "-refresh=false", "-detailed-exitcode") // which skips the rotation, as the guide says
	output, passed := j.runNightly()
	require.True(t, passed, output)
	assert.Equal(t, 2, j.Webhook().Rotations)
	assert.Equal(t, []string{j.Receiver.Held()}, j.Webhook().Secrets)
	acc.AssertAbsent(t, "the job's log", output, j.Webhook().Secrets...)

	j.Advance(2 * acc.Day)
	assert.Contains(t, j.Fails("plan", "-refresh-only", "-detailed-exitcode"), "previous_secret")
	output, passed = j.runNightly()
	require.True(t, passed, output)
	j.Do("plan", "-refresh-only", "-detailed-exitcode")

	j.Advance(91 * acc.Day)
	j.Store.Broken.Store(true)
	_, passed = j.runNightly()
	require.False(t, passed)
	j.Store.Broken.Store(false)
	j.Advance(acc.Day)
	output, passed = j.runNightly()
	require.True(t, passed, output)
	assert.Equal(t, []string{j.Receiver.Held()}, j.Webhook().Secrets, "the next night hands the secret over")

	j.Config(strings.Replace(config, "initial", "unreviewed", 1))
	output, passed = j.runNightly()
	assert.False(t, passed)
	assert.Contains(t, output, "may rotate before it is due")
	j.Config(strings.Replace(config, "card.updated", "card.archived", 1))
	output, _ = j.runNightly()
	assert.Contains(t, output, "changes its events")
	j.Write("versions.tf", driver.RequiredProviders)
	j.Config("")
	output, _ = j.runNightly()
	assert.Contains(t, output, "sursa_webhook.search is destroyed")
	assert.Equal(t, 3, j.Webhook().Rotations)
}

func TestTheNightlyPolicyStopsWhatAPersonShouldSee(t *testing.T) {
	j := newJob(t)
	config := acc.Example(t, rotationExample)
	j.Config(config).Apply()
	revocation := acc.Example(t, "resources/sursa_webhook_secret_revocation/resource.tf")
	confirmation := strings.Replace(acc.Example(t, "resources/sursa_webhook_secret_confirmation/resource.tf"), acc.Consumer, "", 1)
	stopped := map[string]string{
		config + acc.WebhookWith(""): "sursa_webhook.w is new",
		config + confirmation + strings.Replace(revocation, "sursa_webhook_secret_confirmation.search", "", 1): "revokes a secret without a confirmation",
		config + strings.Replace(confirmation, "sursa_webhook.search.id", "1", 1) + revocation:                 "revokes a secret without a confirmation",
	}
	if acc.WriteOnly.IsAvailable() {
		stopped[acc.Example(t, "recipes/hand-over.tf")] = "sursa_webhook_secret_rotation.search is removed from state"
	}
	if acc.Actions.IsAvailable() {
		stopped[config+`
action "sursa_webhook_resume" "a" {
  config { webhook_id = 1001 }
}
resource "terraform_data" "t" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.sursa_webhook_resume.a]
    }
  }
}`] = "action.sursa_webhook_resume.a is invoked"
	}
	j.Requests()
	for changed, want := range stopped {
		j.Config(changed)
		output, passed := j.runNightly()
		assert.False(t, passed)
		assert.Contains(t, output, want)
	}
	assert.Zero(t, acc.Writes(j.Requests()))
	for _, input := range []string{"", "{}"} {
		_, passed := j.shell("printf '" + input + "' | conftest test --parser json --namespace nightly -")
		assert.False(t, passed, "%q is no plan", input)
	}
}

func TestThePolicyTellsAdoptingRotatingAndRevokingApart(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	j := newJob(t)
	j.Register(acc.HookURL)
	adoption := acc.Example(t, "guides/importing/adopt.tf")
	with := func(arguments string) string {
		return strings.Replace(adoption, "existing_secret_wo =", arguments+"\nexisting_secret_wo =", 1)
	}
	j.Config(adoption).Do("plan", "-out=review.plan")
	output, _ := j.shell("terraform show -json review.plan | conftest test --parser json -")
	assert.Contains(t, output, "rotates a secret", "an import without the secret")

	j.Setenv("TF_VAR_search_secret", j.Webhook().Secrets[0])
	assert.Equal(t, []string{"adopts"}, j.review(adoption))
	assert.Empty(t, j.review(with("overlap_hours = 48")), "a longer overlap for the next rotation")
	assert.Equal(t, []string{"rotates"}, j.review(with("triggers = { n = 1 }")))
	assert.Equal(t, []string{"rotates", "revokes"}, j.review(with("triggers = { n = 2 }")), "during an overlap")
	assert.Equal(t, []string{"revokes"}, j.review(with("triggers = { n = 2 }\noverlap_hours = 0")))
	assert.Len(t, j.Webhook().Secrets, 1)
	assert.Equal(t, 2, j.Webhook().Rotations)
}

func TestThePostconditionFailsOnADisabledWebhook(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.Example(t, "pipeline/postcondition.tf")).Apply()
	p.Disable()
	assert.Contains(t, p.Fails("plan"), "The receiver answered 410")
	p.Apply("-replace=sursa_webhook.search")
	assert.Equal(t, "active", p.Webhook().Status)
}

func TestAlertRulesPassTheirTestsAndUseRealMetrics(t *testing.T) {
	promtool, j := acc.Tool(t, "promtool"), newJob(t)
	output, passed := j.shell(promtool + " test rules " + driver.InRepository("examples/alerts/rules_test.yml"))
	require.True(t, passed, output)

	j.Register(acc.HookURL)
	j.Pause()
	write := driver.InRepository("examples/alerts/write-metrics.sh") + " ."
	output, passed = j.shell(write)
	require.True(t, passed, output)
	for _, metric := range metricName.FindAllString(acc.Example(t, "alerts/rules.yml"), -1) {
		assert.Contains(t, j.Read("sursa.prom"), "# TYPE "+metric+" ")
	}
	j.Inject(sandbox.AnyRoute, sandbox.Always, sandbox.Status(401, ""))
	j.shell(write)
	assert.Contains(t, j.Read("sursa.prom"), "sursa_status_complete 0")
	for _, broken := range []string{"SURSA_API_KEY= ", "PATH=/usr/bin:/bin "} {
		j.shell("rm sursa.prom; " + broken + write)
		assert.Contains(t, j.Read("sursa.prom"), "sursa_status_complete 0", broken)
	}
}

var metricName = regexp.MustCompile(`sursa_\w+`)

// The Registry serves this page one level above the others, so a relative link would be broken either there or in the repository.
func TestTheIndexPageHasNoRelativeLink(t *testing.T) {
	page, err := os.ReadFile(driver.InRepository("docs/index.md"))
	require.NoError(t, err)
	assert.NotRegexp(t, `\]\([^h#]`, string(page))
}

func TestTheExamplesAndTheNightlyJobNameThisVersion(t *testing.T) {
	assert.Contains(t, acc.Example(t, "pipeline/nightly.yml"), "VERSION: "+driver.Version())
	lines, err := exec.CommandContext(t.Context(), "grep", "-rh", "--include=*.tf", "sursa/sursa", driver.InRepository("examples")).Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(lines)) {
		assert.Contains(t, line, " "+driver.Version()+`"`)
	}
}
