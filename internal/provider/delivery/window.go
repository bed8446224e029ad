// Package delivery is the data sources for health, deliveries and events, and the actions that repair deliveries.
package delivery

import (
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const typeFilterDescription = "Only this event type, or those that match a pattern such as `card.*`."

// window is how much of a long list a data source reads.
type window struct {
	CreatedSince types.String  `tfsdk:"created_since"`
	Limit        types.Float64 `tfsdk:"limit"`
	Truncated    types.Bool    `tfsdk:"truncated"`
}

func (w window) since() duration.Moment { return argument.Moment.Value(w.CreatedSince) }

func (w window) limit() int { return int(w.Limit.ValueFloat64()) }

// withNarrowing adds to an error that a list is too long how to shorten it.
func withNarrowing(err error) error {
	if errors.Is(err, sursa.ErrTooManyRows) {
		return fmt.Errorf("%w: narrow the search with created_since, or set limit", err)
	}
	return err
}

func withWindow(attributes map[string]schema.Attribute) map[string]schema.Attribute {
	attributes["created_since"] = attribute.Filter("Only those created at or after this: "+argument.MomentFormat+".", argument.Moment)
	attributes["limit"] = schema.Float64Attribute{
		MarkdownDescription: "The most to return. Without it the result is complete, and having to read more than 50,000 rows is an error.",
		Optional:            true,
		Validators:          argument.WholeNumber(1, sursa.MaxRows),
	}
	attributes["truncated"] = attribute.ComputedBool("Whether `limit` left matches out.")
	return attributes
}
