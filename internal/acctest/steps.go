package acctest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/hashicorp/terraform-plugin-testing/tfversion"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
	"github.com/sursa/terraform-provider-sursa/internal/provider/plugin"
)

// Run runs the steps. After each apply the library checks that nothing is left to plan, and at the end it destroys.
func (w *World) Run(steps []resource.TestStep, needs ...tfversion.TerraformVersionCheck) {
	w.t.Helper()
	for i, step := range steps {
		if step.Config != "" && !step.Query && !strings.Contains(step.Config, `provider "sursa"`) {
			steps[i].Config += w.Provider("")
		}
	}
	resource.UnitTest(w.t, resource.TestCase{
		TerraformVersionChecks: needs,
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"sursa": func() (tfprotov6.ProviderServer, error) { return w.warnings.record(w.newProvider(nil)), nil }, //nolint:unparam // the library asks for an error
			"aws":   providerserver.NewProtocol6WithError(secretStoreProvider{w.Store}),
		},
		Steps: steps,
	})
}

func (w *World) newProvider(network http.RoundTripper) tfprotov6.ProviderServer {
	return plugin.NewServer(provider.Options{Version: "test", Clock: w.Clock, Transport: network})
}

// Provider is the provider block for this world, with more arguments.
func (w *World) Provider(arguments string) string {
	return ProviderAt(w.Endpoint, w.APIKey(), arguments)
}

// ProviderAt is a provider block.
func ProviderAt(endpoint, apiKey, arguments string) string {
	return fmt.Sprintf("\nprovider \"sursa\" {\n  endpoint = %q\n  api_key = %q\n  %s\n}\n", endpoint, apiKey, arguments)
}

// Error matches the texts in this order, however the CLI wraps them.
func Error(texts ...string) *regexp.Regexp {
	var patterns []string
	for _, text := range texts {
		patterns = append(patterns, spaces.ReplaceAllLiteralString(regexp.QuoteMeta(text), `\s+`))
	}
	return regexp.MustCompile("(?s)" + strings.Join(patterns, ".*"))
}

// Plan checks the plan before it is applied.
func Plan(checks ...plancheck.PlanCheck) resource.ConfigPlanChecks {
	return resource.ConfigPlanChecks{PreApply: checks}
}

// Meanwhile is a plan check that only does something, after the plan is saved and before it is applied.
type Meanwhile func()

// CheckPlan does it.
func (do Meanwhile) CheckPlan(context.Context, plancheck.CheckPlanRequest, *plancheck.CheckPlanResponse) {
	do()
}

// Later is a known value that exists only once earlier steps have run.
type Later func() string

// CheckValue compares with a string.
func (want Later) CheckValue(got any) error { return knownvalue.StringExact(want()).CheckValue(got) }

func (want Later) String() string { return want() }

// Planned expects an attribute to be known in the plan.
func Planned(address, name string, want knownvalue.Check) plancheck.PlanCheck {
	return plancheck.ExpectKnownValue(address, tfjsonpath.New(name), want)
}

// Saved expects an attribute's value in state.
func Saved(address, name string, want knownvalue.Check) statecheck.StateCheck {
	return statecheck.ExpectKnownValue(address, tfjsonpath.New(name), want)
}

// Then runs the library's state checks, and then a function that compares state with what Sursa and the receiver saw.
func (w *World) Then(check func(State), others ...statecheck.StateCheck) []statecheck.StateCheck {
	return append(others, stateFunc(func(state *tfjson.State) { check(newState(w.t, state)) }))
}

type stateFunc func(*tfjson.State)

func (check stateFunc) CheckState(_ context.Context, req statecheck.CheckStateRequest, _ *statecheck.CheckStateResponse) {
	check(req.State)
}

// State is what Terraform has saved.
type State struct {
	t     require.TestingT
	saved *tfjson.StateValues
}

func newState(t require.TestingT, state *tfjson.State) State {
	if state.Values == nil {
		return State{t, &tfjson.StateValues{RootModule: &tfjson.StateModule{}}}
	}
	return State{t, state.Values}
}

// Text returns an attribute's value if it is a string, and otherwise its JSON.
func (s State) Text(address, name string) string {
	for _, saved := range s.saved.RootModule.Resources {
		if saved.Address != address {
			continue
		}
		require.False(s.t, saved.Tainted, "%s is tainted", address)
		if text, isString := saved.AttributeValues[name].(string); isString {
			return text
		}
		return JSON(s.t, saved.AttributeValues[name])
	}
	require.Fail(s.t, address+" is not in state")
	return ""
}

// Secret returns the usual rotation's secret.
func (s State) Secret() string { return s.Text(Rotation, "secret") }

// Output returns an output's value as JSON.
func (s State) Output(name string) string {
	require.Contains(s.t, s.saved.Outputs, name)
	return JSON(s.t, s.saved.Outputs[name].Value)
}

// All returns everything in state as JSON.
func (s State) All() string { return JSON(s.t, s.saved) }

// JSON encodes a value compactly.
func JSON[T any](t require.TestingT, value T) string {
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}
