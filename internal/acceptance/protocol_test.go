package acceptance

import (
	"context"
	"errors"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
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
	*world
	ctx     context.Context
	server  tfprotov6.ProviderServer
	schemas *tfprotov6.GetProviderSchemaResponse
}

func newCore(ctx context.Context, w *world) *core {
	c := &core{world: w, ctx: ctx, server: provider.NewServer("test", w.clock)}
	var err error
	c.schemas, err = c.server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(w.t, err)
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

func firstError(diags []*tfprotov6.Diagnostic) error {
	for _, d := range diags {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			return errors.New(d.Summary + ": " + d.Detail)
		}
	}
	return nil
}

// startPhase gives the provider a new client, as a new process would have.
func (c *core) startPhase() {
	resp, err := c.server.ConfigureProvider(c.ctx, &tfprotov6.ConfigureProviderRequest{Config: c.encode(c.schemas.Provider, values{
		"endpoint": text(c.endpoint), "api_key": text(c.APIKey()), "max_retries": tftypes.NewValue(tftypes.Number, 2),
	})})
	require.NoError(c.t, err)
	require.NoError(c.t, firstError(resp.Diagnostics))
}

func (c *core) refresh(kind string, state instance) (instance, error) {
	if state.values == nil {
		return state, nil
	}
	schema := c.schemas.ResourceSchemas[kind]
	resp, err := c.server.ReadResource(c.ctx, &tfprotov6.ReadResourceRequest{TypeName: kind, CurrentState: c.encode(schema, state.values), Private: state.private})
	require.NoError(c.t, err)
	if err := firstError(resp.Diagnostics); err != nil {
		return state, err
	}
	if refreshed := c.decode(schema, resp.NewState); refreshed != nil {
		return instance{refreshed, resp.Private}, nil
	}
	return instance{}, nil
}

func (c *core) plan(kind string, state instance, config values) (planned instance, replace bool) {
	if config == nil {
		return instance{}, false
	}
	schema, proposed := c.schemas.ResourceSchemas[kind], values{}
	for _, attribute := range schema.Block.Attributes {
		if prior, ok := state.values[attribute.Name]; ok && attribute.Computed {
			proposed[attribute.Name] = prior
		}
	}
	maps.Copy(proposed, config)
	resp, err := c.server.PlanResourceChange(c.ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: kind, PriorState: c.encode(schema, state.values), PriorPrivate: state.private,
		Config: c.encode(schema, config), ProposedNewState: c.encode(schema, proposed),
	})
	require.NoError(c.t, err)
	require.NoError(c.t, firstError(resp.Diagnostics))
	if len(resp.RequiresReplace) > 0 && state.values != nil {
		planned, _ = c.plan(kind, instance{}, config)
		return planned, true
	}
	return instance{c.decode(schema, resp.PlannedState), resp.PlannedPrivate}, false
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
	planned, _ := c.plan(kind, state, config)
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
	if err := firstError(resp.Diagnostics); err != nil {
		require.False(c.t, state.values == nil && result.values != nil, "a failed create must not leave a tainted resource")
		return result, err
	}
	c.requireKept(planned.values, result.values)
	return result, nil
}

func (c *core) importWebhook(id string) instance {
	c.startPhase()
	resp, err := c.server.ImportResourceState(c.ctx, &tfprotov6.ImportResourceStateRequest{TypeName: webhookKind, ID: id})
	require.NoError(c.t, err)
	require.NoError(c.t, firstError(resp.Diagnostics))
	return instance{values: c.decode(c.schemas.ResourceSchemas[webhookKind], resp.ImportedResources[0].State)}
}
