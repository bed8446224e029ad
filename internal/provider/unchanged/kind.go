package unchanged

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// kind is a configured resource type, with what its schema implies worked out once.
type kind struct {
	Resource
	schema   schema.Schema
	object   tftypes.Type
	identity tftypes.Object
	defaults map[string]tftypes.Value
}

func newKind(ctx context.Context, configured Resource) kind {
	var described resource.SchemaResponse
	configured.Schema(ctx, resource.SchemaRequest{}, &described)
	k := kind{Resource: configured, schema: described.Schema, object: described.Schema.Type().TerraformType(ctx), defaults: map[string]tftypes.Value{}}
	var identity resource.IdentitySchemaResponse
	configured.IdentitySchema(ctx, resource.IdentitySchemaRequest{}, &identity)
	k.identity = identity.IdentitySchema.Type().TerraformType(ctx).(tftypes.Object)
	for name, declared := range k.schema.Attributes {
		if value := staticDefault(ctx, declared); value != nil {
			k.defaults[name], _ = value.ToTerraformValue(ctx) // which cannot fail for a primitive
		}
	}
	return k
}

// staticDefault returns nil for an attribute without one. Another kind of default only costs the shortcut.
func staticDefault(ctx context.Context, declared schema.Attribute) attr.Value {
	if text, ok := declared.(schema.StringAttribute); ok && text.Default != nil {
		var resp defaults.StringResponse
		text.Default.DefaultString(ctx, defaults.StringRequest{}, &resp)
		return resp.PlanValue
	}
	if boolean, ok := declared.(schema.BoolAttribute); ok && boolean.Default != nil {
		var resp defaults.BoolResponse
		boolean.Default.DefaultBool(ctx, defaults.BoolRequest{}, &resp)
		return resp.PlanValue
	}
	if number, ok := declared.(schema.Float64Attribute); ok && number.Default != nil {
		var resp defaults.Float64Response
		number.Default.DefaultFloat64(ctx, defaults.Float64Request{}, &resp)
		return resp.PlanValue
	}
	return nil
}

// decode returns nil for a null object, and for anything that the framework should report.
func (k kind) decode(encoded *tfprotov6.DynamicValue) map[string]tftypes.Value {
	if encoded == nil {
		return nil
	}
	var values map[string]tftypes.Value
	object, err := encoded.Unmarshal(k.object)
	if err != nil || object.IsNull() || object.As(&values) != nil {
		return nil
	}
	return values
}

func (k kind) saved(state *tfprotov6.DynamicValue, encodedPrivate []byte) (Saved, bool) {
	private, err := decodePrivate(encodedPrivate)
	saved := Saved{Private: private, schema: k.schema, values: k.decode(state)}
	return saved, err == nil && saved.values != nil
}

func (k kind) identityOf(saved Saved) *tfprotov6.ResourceIdentityData {
	values := map[string]tftypes.Value{}
	for name := range k.identity.AttributeTypes {
		values[name] = saved.values[name]
	}
	encoded, _ := tfprotov6.NewDynamicValue(k.identity, tftypes.NewValue(k.identity, values)) // they were just decoded
	return &tfprotov6.ResourceIdentityData{IdentityData: &encoded}
}

// isConfiguredAsSaved compares the arguments. One that is write-only is never saved.
func (k kind) isConfiguredAsSaved(config, saved map[string]tftypes.Value) bool {
	for name, value := range config {
		declared := k.schema.Attributes[name]
		isArgument := declared.IsRequired() || declared.IsOptional()
		if !isArgument || declared.IsWriteOnly() {
			continue
		}
		if fallback, hasDefault := k.defaults[name]; hasDefault && value.IsNull() {
			value = fallback
		}
		if !value.Equal(saved[name]) {
			return false
		}
	}
	return config != nil
}
