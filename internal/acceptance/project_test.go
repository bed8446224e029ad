package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/provider"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const (
	webhookAddress  = "sursa_webhook.w"
	rotationAddress = "sursa_webhook_secret_rotation.r"
)

// webhookWith is the usual webhook, with more arguments.
func webhookWith(arguments string) string {
	return `
resource "sursa_webhook" "w" {
  url    = "` + hookURL + `"
  events = ["card.published"]
  ` + arguments + `
}`
}

// rotationWith is the usual webhook and a rotation, with more arguments.
func rotationWith(arguments string) string {
	return webhookWith("") + `
resource "sursa_webhook_secret_rotation" "r" {
  webhook_id = sursa_webhook.w.id
  ` + arguments + `
}`
}

// toReceiver hands the rotation's secret to the receiver.
const toReceiver = `
resource "aws_secretsmanager_secret_version" "receiver" {
  secret_id     = "receiver"
  secret_string = sursa_webhook_secret_rotation.r.secret
}`

// project is a Terraform working directory in its own world.
type project struct {
	*world
	t     *testing.T
	cli   *driver.CLI
	store *secretStore
}

// newProject serves the provider from the test's process, with its waits skipped and the race detector on.
func newProject(t *testing.T, options ...sandbox.Options) *project {
	p := newBareProject(t, append(options, sandbox.Options{})[0])
	p.attach(map[string]tfprotov6.ProviderServer{driver.ProviderSource: provider.NewServer("test", p.clock)})
	p.providerWith("")
	return p
}

// newBuiltProject runs the built provider as a user would, configured by the environment.
func newBuiltProject(t *testing.T) *project {
	p := newBareProject(t, sandbox.Options{})
	p.attach(map[string]tfprotov6.ProviderServer{})
	p.run("init")
	return p
}

func newBareProject(t *testing.T, options sandbox.Options) *project {
	t.Parallel()
	p := &project{t: t, world: newWorld(t, options)}
	p.store = &secretStore{world: p.world}
	var err error
	p.cli, err = driver.NewCLI(cliPath, t.TempDir(), mirror, p.endpoint, p.APIKey())
	require.NoError(t, err)
	p.write("versions.tf", driver.RequiredProviders)
	return p
}

// attach serves providers for the CLI to connect to. The secret store is always one of them.
func (p *project) attach(servers map[string]tfprotov6.ProviderServer) {
	servers["hashicorp/aws"] = providerserver.NewProtocol6(secretStoreProvider{p.store})()
	var entries []string
	for source, server := range servers {
		ctx, stop := context.WithCancel(context.Background())
		ready, closed := make(chan *plugin.ReattachConfig), make(chan struct{})
		go tf6server.Serve(driver.Hosts[0]+"/"+source, func() tfprotov6.ProviderServer { return server }, //nolint:errcheck // it fails only for a bad option
			tf6server.WithDebug(ctx, ready, closed), tf6server.WithGoPluginLogger(hclog.NewNullLogger()), tf6server.WithoutLogStderrOverride())
		p.t.Cleanup(func() { stop(); <-closed })
		config := <-ready
		for _, host := range driver.Hosts {
			entries = append(entries, fmt.Sprintf(`"%s/%s":{"Protocol":"grpc","ProtocolVersion":6,"Pid":%d,"Test":true,"Addr":{"Network":%q,"String":%q}}`,
				host, source, config.Pid, config.Addr.Network(), config.Addr.String()))
		}
	}
	p.setenv("TF_REATTACH_PROVIDERS", "{"+strings.Join(entries, ",")+"}")
}

func (p *project) setenv(name, value string) { p.cli.Env = append(p.cli.Env, name+"="+value) }

func (p *project) write(name, content string) { require.NoError(p.t, p.cli.Write(name, content)) }

func (p *project) read(name string) string {
	content, err := os.ReadFile(filepath.Join(p.cli.Dir, name))
	require.NoError(p.t, err)
	return string(content)
}

func (p *project) providerWith(arguments string) { p.connectTo(p.endpoint, p.APIKey(), arguments) }

func (p *project) connectTo(endpoint, apiKey, arguments string) {
	p.write("provider.tf", fmt.Sprintf("provider \"sursa\" {\n  endpoint = %q\n  api_key = %q\n  %s\n}\n", endpoint, apiKey, arguments))
}

// config replaces the configuration.
func (p *project) config(hcl string) *project {
	p.write("main.tf", hcl)
	return p
}

var spaces = regexp.MustCompile(`\s+`)

// unwrapped undoes the CLI's line wrapping and alignment.
func unwrapped(output string) string { return spaces.ReplaceAllString(output, " ") }

func (p *project) run(subcommand string, args ...string) string {
	p.t.Helper()
	output, err := p.cli.Run(p.t.Context(), subcommand, args...)
	require.NoError(p.t, err)
	return unwrapped(output)
}

func (p *project) fails(subcommand string, args ...string) string {
	p.t.Helper()
	output, err := p.cli.Run(p.t.Context(), subcommand, args...)
	require.Error(p.t, err, output)
	require.NotContains(p.t, output, "bug in the provider")
	return unwrapped(output)
}

// apply must succeed, and leave nothing to plan.
func (p *project) apply(args ...string) string {
	p.t.Helper()
	output := p.run("apply", append([]string{"-auto-approve"}, args...)...)
	p.planIsEmpty()
	return output
}

func (p *project) applyFails(args ...string) string {
	p.t.Helper()
	return p.fails("apply", append([]string{"-auto-approve"}, args...)...)
}

// planIsEmpty also checks that planning only reads.
func (p *project) planIsEmpty() string {
	p.t.Helper()
	before := p.writes.Load()
	output := p.run("plan", "-detailed-exitcode")
	require.Equal(p.t, before, p.writes.Load())
	return output
}

func (p *project) refresh() {
	p.t.Helper()
	p.run("apply", "-refresh-only", "-auto-approve")
}

func (p *project) destroy() string {
	p.t.Helper()
	output := p.run("destroy", "-auto-approve")
	require.Empty(p.t, p.Webhooks())
	return output
}

const savedPlan = "saved.plan"

// savePlan writes a plan for apply(savedPlan), and returns its changes by address.
func (p *project) savePlan() map[string]*tfjson.Change {
	p.t.Helper()
	p.run("plan", "-out="+savedPlan)
	output, err := p.cli.Run(p.t.Context(), "show", "-json", savedPlan)
	require.NoError(p.t, err)
	var plan tfjson.Plan
	require.NoError(p.t, json.Unmarshal([]byte(output), &plan))
	changes := map[string]*tfjson.Change{}
	for _, change := range plan.ResourceChanges {
		changes[change.Address] = change.Change
	}
	return changes
}

// attributes are one resource's values in state.
type attributes map[string]json.RawMessage

// text returns a string's value, or the JSON of anything else.
func (a attributes) text(name string) string {
	text := string(a[name])
	if strings.HasPrefix(text, `"`) {
		_ = json.Unmarshal(a[name], &text)
	}
	return text
}

// state returns a resource's attributes, or nil if it is not in state.
func (p *project) state(address string) attributes {
	p.t.Helper()
	var state struct {
		Resources []struct {
			Mode, Type, Name string
			Instances        []struct {
				Status     string
				Attributes attributes
			}
		}
	}
	require.NoError(p.t, json.Unmarshal([]byte(p.read("terraform.tfstate")), &state))
	for _, resource := range state.Resources {
		if strings.TrimPrefix(resource.Mode+"."+resource.Type+"."+resource.Name, "managed.") == address && len(resource.Instances) > 0 {
			require.Empty(p.t, resource.Instances[0].Status, "%s is tainted", address)
			return resource.Instances[0].Attributes
		}
	}
	return nil
}

func (p *project) secret() string { return p.state(rotationAddress).text("secret") }

// output returns an output's value as compact JSON.
func (p *project) output(name string) string {
	p.t.Helper()
	var state struct {
		Outputs map[string]struct{ Value json.RawMessage }
	}
	require.NoError(p.t, json.Unmarshal([]byte(p.read("terraform.tfstate")), &state))
	compact, err := json.Marshal(state.Outputs[name].Value)
	require.NoError(p.t, err)
	return string(compact)
}
