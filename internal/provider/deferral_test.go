package provider_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
)

// configOf returns a configuration in which the named arguments are unknown, and the others null.
func configOf(t *testing.T, schema *tfprotov6.Schema, unknown ...string) *tfprotov6.DynamicValue {
	objectType := schema.ValueType().(tftypes.Object)
	values := map[string]tftypes.Value{}
	for name, attributeType := range objectType.AttributeTypes {
		values[name] = tftypes.NewValue(attributeType, nil)
	}
	for _, name := range unknown {
		values[name] = tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
	}
	config, err := tfprotov6.NewDynamicValue(objectType, tftypes.NewValue(objectType, values))
	require.NoError(t, err)
	return &config
}

// This speaks the protocol itself, since a released CLI allows deferral only under Stacks.
func TestAnUnknownConfigurationDefersWhereTerraformAllowsIt(t *testing.T) {
	for _, argument := range []string{"api_key", "endpoint"} {
		for _, isAllowed := range []bool{true, false} {
			server := providerserver.NewProtocol6(provider.New(provider.Options{}))()
			schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
			require.NoError(t, err)
			configured, err := server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
				Config:             configOf(t, schemas.Provider, argument),
				ClientCapabilities: &tfprotov6.ConfigureProviderClientCapabilities{DeferralAllowed: isAllowed},
			})
			require.NoError(t, err)
			require.Empty(t, configured.Diagnostics)
			read, err := server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{
				TypeName:           "sursa_webhooks",
				Config:             configOf(t, schemas.DataSourceSchemas["sursa_webhooks"]),
				ClientCapabilities: &tfprotov6.ReadDataSourceClientCapabilities{DeferralAllowed: isAllowed},
			})
			require.NoError(t, err)
			assert.Equal(t, isAllowed, read.Deferred != nil)
			assert.Equal(t, isAllowed, len(read.Diagnostics) == 0)
		}
	}
}
