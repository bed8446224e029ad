package delivery

import (
	"context"
	"maps"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
)

// row is an object's attributes as protocol values. Going through the framework's
// reflection instead would double the provider's time on thousands of rows.
type row = map[string]tftypes.Value

func text[T string | *string](value T) tftypes.Value { return tftypes.NewValue(tftypes.String, value) }

func textOrNull[T ~string](value T) tftypes.Value {
	if value == "" {
		return text[*string](nil)
	}
	return text(string(value))
}

func number[T int64 | *int64](value T) tftypes.Value { return tftypes.NewValue(tftypes.Number, value) }

func boolean(value bool) tftypes.Value { return tftypes.NewValue(tftypes.Bool, value) }

func timestamp(at time.Time) tftypes.Value { return text(attribute.Time(at).ValueStringPointer()) }

// rowsOf returns the function that makes an attribute's value from a list.
func rowsOf[T any](declared schema.ListNestedAttribute, convert func(T) row) func([]T) tftypes.Value {
	listType := declared.GetType().TerraformType(context.Background()).(tftypes.List)
	return func(list []T) tftypes.Value {
		return tftypes.NewValue(listType, attribute.Map(list, func(item T) tftypes.Value { return tftypes.NewValue(listType.ElementType, convert(item)) }))
	}
}

// setResults adds results to a data source's state, which starts as its configuration.
func setResults(resp *datasource.ReadResponse, results row) {
	var arguments row
	_ = resp.State.Raw.As(&arguments) // a configuration is always an object
	all := maps.Clone(arguments)
	maps.Copy(all, results)
	resp.State.Raw = tftypes.NewValue(resp.State.Raw.Type(), all)
}
