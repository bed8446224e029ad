package providerdata

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
)

// DataSource is what every data source has in common. Model has a field for each of its attributes.
type DataSource[Model any] struct {
	Name, Description string
	Attributes        map[string]schema.Attribute
	// Fetch reads Sursa and sets the state. By then Terraform knows every argument, and has validated it.
	Fetch func(ctx context.Context, inv *inventory.Inventory, given Model, resp *datasource.ReadResponse)

	provider *Data
}

// Metadata gives the name.
func (d *DataSource[Model]) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = d.Name
}

// Schema gives the description and the attributes.
func (d *DataSource[Model]) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{MarkdownDescription: d.Description, Attributes: d.Attributes}
}

// Configure takes the provider's data.
func (d *DataSource[Model]) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.provider = from(req.ProviderData)
}

// Read calls Fetch, unless the provider lacks what it needs to reach Sursa.
func (d *DataSource[Model]) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var given Model
	resp.Diagnostics.Append(req.Config.Get(ctx, &given)...)
	inv := d.provider.Inventory(&resp.Diagnostics)
	if !resp.Diagnostics.HasError() {
		d.Fetch(ctx, inv, given, resp)
	}
}
