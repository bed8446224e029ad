package secret_test

import (
	"context"
	"errors"
	"maps"
	"net/http"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
	"github.com/sursa/terraform-provider-sursa/internal/provider/plugin"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// values are an object's attributes. Nil is the null object.
type values map[string]tftypes.Value

func (v values) text(name string) (text string) {
	_ = v[name].As(&text) // null and unknown give ""
	return text
}

func text(value string) tftypes.Value { return tftypes.NewValue(tftypes.String, value) }

// instance is one resource in state.
type instance struct {
	values  values
	private []byte
}

// core plays Terraform's side of the protocol, without the cost of starting a CLI.
// It holds the provider to Terraform's rule that what a plan knows must not change.
type core struct {
	t        require.TestingT
	ctx      context.Context
	server   tfprotov6.ProviderServer
	schemas  *tfprotov6.GetProviderSchemaResponse
	warnings []string // the summaries since they were last cleared
}

func newCore(ctx context.Context, t require.TestingT, network http.RoundTripper) *core {
	c := &core{t: t, ctx: ctx, server: plugin.NewServer(provider.Options{Clock: transport.SystemClock{}, Transport: network})}
	var err error
	c.schemas, err = c.server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(t, err)
	return c
}

func (c *core) encode(schema *tfprotov6.Schema, given values) *tfprotov6.DynamicValue {
	object := tftypes.NewValue(schema.ValueType(), nil)
	if given != nil {
		all := map[string]tftypes.Value{}
		for _, attribute := range schema.Block.Attributes {
			all[attribute.Name] = tftypes.NewValue(attribute.Type, nil)
		}
		maps.Copy(all, given)
		object = tftypes.NewValue(schema.ValueType(), all)
	}
	encoded, err := tfprotov6.NewDynamicValue(schema.ValueType(), object)
	require.NoError(c.t, err)
	return &encoded
}

func (c *core) decode(schema *tfprotov6.Schema, encoded *tfprotov6.DynamicValue) values {
	object, err := encoded.Unmarshal(schema.ValueType())
	require.NoError(c.t, err)
	if object.IsNull() {
		return nil
	}
	var decoded map[string]tftypes.Value
	require.NoError(c.t, object.As(&decoded))
	return decoded
}

// outcome notes the warnings, and returns the first error.
func (c *core) outcome(diags []*tfprotov6.Diagnostic) error {
	for _, d := range diags {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			return errors.New(d.Summary + ": " + d.Detail)
		}
		c.warnings = append(c.warnings, d.Summary)
	}
	return nil
}

// startPhase gives the provider a new client, as a new process would have.
func (c *core) startPhase(apiKey string) {
	resp, err := c.server.ConfigureProvider(c.ctx, &tfprotov6.ConfigureProviderRequest{Config: c.encode(c.schemas.Provider, values{
		"endpoint": text("http://127.0.0.1:1"), "api_key": text(apiKey), "max_retries": tftypes.NewValue(tftypes.Number, 2),
	})})
	require.NoError(c.t, err)
	require.NoError(c.t, c.outcome(resp.Diagnostics))
}

func (c *core) refresh(kind string, state instance) (instance, error) {
	if state.values == nil {
		return state, nil
	}
	schema := c.schemas.ResourceSchemas[kind]
	resp, err := c.server.ReadResource(c.ctx, &tfprotov6.ReadResourceRequest{TypeName: kind, CurrentState: c.encode(schema, state.values), Private: state.private})
	require.NoError(c.t, err)
	if err := c.outcome(resp.Diagnostics); err != nil {
		return state, err
	}
	if refreshed := c.decode(schema, resp.NewState); refreshed != nil {
		return instance{refreshed, resp.Private}, nil
	}
	return instance{}, nil
}

// plan takes a nil configuration for a destroy.
func (c *core) plan(kind string, state instance, config values) (planned instance, replace bool, err error) {
	schema := c.schemas.ResourceSchemas[kind]
	if config == nil && state.values == nil {
		return instance{}, false, nil
	}
	proposed := maps.Clone(config)
	for _, attribute := range schema.Block.Attributes {
		prior, hasPrior := state.values[attribute.Name]
		if _, isSet := config[attribute.Name]; config != nil && !isSet && hasPrior && attribute.Computed {
			proposed[attribute.Name] = prior
		}
	}
	delete(proposed, "secret_wo") // Terraform gives a write-only value only in the configuration
	resp, err := c.server.PlanResourceChange(c.ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: kind, PriorState: c.encode(schema, state.values), PriorPrivate: state.private,
		Config: c.encode(schema, config), ProposedNewState: c.encode(schema, proposed),
	})
	require.NoError(c.t, err)
	if err := c.outcome(resp.Diagnostics); err != nil {
		return instance{}, false, err
	}
	if len(resp.RequiresReplace) > 0 && state.values != nil {
		planned, _, err = c.plan(kind, instance{}, config)
		return planned, true, err
	}
	return instance{c.decode(schema, resp.PlannedState), resp.PlannedPrivate}, false, nil
}

func (c *core) requireKept(promised, got values) {
	for name, value := range promised {
		require.True(c.t, !value.IsFullyKnown() || value.Equal(got[name]), "%s was planned as %s, and became %s", name, value, got[name])
	}
}

func isNoOp(state, planned values) bool { return maps.EqualFunc(state, planned, tftypes.Value.Equal) }

// apply plans again, as Terraform does, and returns the new state even with an error.
func (c *core) apply(kind string, state instance, config, promised values) (instance, error) {
	if isNoOp(state.values, promised) {
		return state, nil
	}
	planned, _, err := c.plan(kind, state, config)
	if err != nil {
		return state, err
	}
	// These attributes are there to differ, so that Terraform stops a stale plan. No other may.
	for _, name := range []string{"expected_secret_issued_at", "webhook_created_at", "cuts_overlap_short"} {
		if was, isPlanned := promised[name]; isPlanned && was.IsKnown() && !was.Equal(planned.values[name]) {
			return state, errors.New("inconsistent final plan: " + name)
		}
	}
	c.requireKept(promised, planned.values)
	if isNoOp(state.values, planned.values) {
		return state, nil
	}
	schema := c.schemas.ResourceSchemas[kind]
	resp, err := c.server.ApplyResourceChange(c.ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: kind, PriorState: c.encode(schema, state.values), Config: c.encode(schema, config),
		PlannedState: c.encode(schema, planned.values), PlannedPrivate: planned.private,
	})
	require.NoError(c.t, err)
	result := instance{c.decode(schema, resp.NewState), resp.Private}
	if err := c.outcome(resp.Diagnostics); err != nil {
		require.False(c.t, state.values == nil && result.values != nil, "a failed create must not leave a tainted resource")
		return result, err
	}
	c.requireKept(planned.values, result.values)
	return result, nil
}

// importBy reads too, as Terraform does.
func (c *core) importBy(kind, id string) (instance, error) {
	resp, err := c.server.ImportResourceState(c.ctx, &tfprotov6.ImportResourceStateRequest{TypeName: kind, ID: id})
	require.NoError(c.t, err)
	if err := c.outcome(resp.Diagnostics); err != nil {
		return instance{}, err
	}
	imported := resp.ImportedResources[0]
	return c.refresh(kind, instance{c.decode(c.schemas.ResourceSchemas[kind], imported.State), imported.Private})
}
