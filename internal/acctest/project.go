package acctest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// SavedPlan is a name for a plan file.
const SavedPlan = "saved.plan"

// Project is a working directory in its own world, for a test that needs all that the CLI prints.
// terraform-exec does not serve here: it sets the log variables itself, and starts no process group.
type Project struct {
	*World
	CLI *driver.CLI
}

// NewProject serves the provider from the test's process, with its waits skipped.
func NewProject(t *testing.T, options ...sandbox.Options) *Project {
	return newBareProject(t, options).serveProvider(nil)
}

// NewProjectAt is [NewProject] for state that names its endpoint. The sandbox answers for that one in memory.
func NewProjectAt(t *testing.T, endpoint string, options ...sandbox.Options) *Project {
	p := newBareProject(t, options)
	p.Endpoint = endpoint
	return p.serveProvider(p.Server)
}

func (p *Project) serveProvider(network http.RoundTripper) *Project {
	p.attach(map[string]tfprotov6.ProviderServer{driver.ProviderSource: p.newProvider(network)})
	p.Write("provider.tf", p.Provider(""))
	return p
}

// NewBuiltProject runs the built provider as a user would, configured by the environment.
func NewBuiltProject(t *testing.T, options ...sandbox.Options) *Project {
	p := newBareProject(t, options)
	Binary(t)
	p.attach(map[string]tfprotov6.ProviderServer{})
	p.Do("init")
	return p
}

// NewProjectWithoutStandIns is [NewBuiltProject] for a test with a real secret store. It leaves init to the test.
func NewProjectWithoutStandIns(t *testing.T, options ...sandbox.Options) *Project {
	p := newBareProject(t, options)
	Binary(t)
	return p
}

func newBareProject(t *testing.T, options []sandbox.Options) *Project {
	p := &Project{World: NewWorld(t, options...)}
	var err error
	p.CLI, err = driver.NewCLI(cliPath, t.TempDir(), mirror, p.Endpoint, p.APIKey())
	require.NoError(t, err)
	p.Write("versions.tf", driver.RequiredProviders)
	p.Setenv("TF_DISABLE_PLUGIN_TLS", "1") // making a key pair takes most of a provider's start
	return p
}

// attach serves providers for the CLI to connect to. The secret store is always one of them.
func (p *Project) attach(servers map[string]tfprotov6.ProviderServer) {
	servers["hashicorp/aws"] = providerserver.NewProtocol6(secretStoreProvider{p.Store})()
	var entries []string
	for source, server := range servers {
		ctx, stop := context.WithCancel(context.Background())
		ready := make(chan *goplugin.ReattachConfig)
		closed := make(chan struct{})
		go tf6server.Serve(driver.Hosts[0]+"/"+source, func() tfprotov6.ProviderServer { return server }, //nolint:errcheck // it fails only for a bad option
			tf6server.WithDebug(ctx, ready, closed), tf6server.WithGoPluginLogger(hclog.NewNullLogger()), tf6server.WithoutLogStderrOverride())
		p.t.Cleanup(func() { stop(); <-closed })
		config := <-ready
		for _, host := range driver.Hosts {
			entries = append(entries, fmt.Sprintf(`"%s/%s":{"Protocol":"grpc","ProtocolVersion":6,"Pid":%d,"Test":true,"Addr":{"Network":%q,"String":%q}}`,
				host, source, config.Pid, config.Addr.Network(), config.Addr.String()))
		}
	}
	p.Setenv("TF_REATTACH_PROVIDERS", "{"+strings.Join(entries, ",")+"}")
}

// Setenv sets a variable for the CLI.
func (p *Project) Setenv(name, value string) { p.CLI.Env = append(p.CLI.Env, name+"="+value) }

func (p *Project) Write(name, content string) { require.NoError(p.t, p.CLI.Write(name, content)) }

func (p *Project) Read(name string) string {
	content, err := os.ReadFile(filepath.Join(p.CLI.Dir, name))
	require.NoError(p.t, err)
	return string(content)
}

// Config replaces the configuration, which may have its own required_providers or provider block.
func (p *Project) Config(hcl string) *Project {
	if strings.Contains(hcl, "required_providers") {
		p.Write("versions.tf", "")
	}
	if strings.Contains(hcl, `provider "sursa"`) {
		p.Write("provider.tf", "")
	}
	p.Write("main.tf", hcl)
	return p
}

var spaces = regexp.MustCompile(`\s+`)

// Do runs a command that must succeed, and returns its output without the CLI's wrapping and alignment.
func (p *Project) Do(subcommand string, args ...string) string {
	p.t.Helper()
	output, err := p.CLI.Run(p.t.Context(), subcommand, args...)
	require.NoError(p.t, err)
	return spaces.ReplaceAllString(output, " ")
}

// Fails is [Project.Do] for a command that must fail.
func (p *Project) Fails(subcommand string, args ...string) string {
	p.t.Helper()
	output, err := p.CLI.Run(p.t.Context(), subcommand, args...)
	require.Error(p.t, err, output)
	output = spaces.ReplaceAllString(output, " ")
	require.NotContains(p.t, output, "bug in the provider")
	return output
}

// Apply must succeed, and leave nothing to plan.
func (p *Project) Apply(args ...string) string {
	p.t.Helper()
	output := p.Do("apply", append([]string{"-auto-approve"}, args...)...)
	p.PlanIsEmpty()
	return output
}

// ApplyFails is [Project.Fails] for an apply.
func (p *Project) ApplyFails(args ...string) string {
	p.t.Helper()
	return p.Fails("apply", append([]string{"-auto-approve"}, args...)...)
}

// PlanIsEmpty returns the plan's output.
func (p *Project) PlanIsEmpty() string {
	p.t.Helper()
	return p.Do("plan", "-detailed-exitcode")
}

// Destroy must leave no webhook.
func (p *Project) Destroy() string {
	p.t.Helper()
	output := p.Do("destroy", "-auto-approve")
	require.Empty(p.t, p.Webhooks())
	return output
}

// State returns what is saved.
func (p *Project) State() State {
	p.t.Helper()
	output, err := p.CLI.Command(p.t.Context(), "show", "-json").Output()
	require.NoError(p.t, err)
	var state tfjson.State
	state.UseJSONNumber(true)
	require.NoError(p.t, json.Unmarshal(output, &state))
	return newState(p.t, &state)
}
