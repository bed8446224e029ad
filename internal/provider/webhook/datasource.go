package webhook

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/kit"
)

func factAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":          kit.ComputedString("The webhook's id."),
		"url":         kit.ComputedString("Where deliveries go."),
		"events":      schema.SetAttribute{MarkdownDescription: "The event types delivered.", ElementType: types.StringType, Computed: true},
		"description": kit.ComputedString("A note for people."),
		"payload":     kit.ComputedString("`full` or `thin`."),
		"status":      kit.ComputedString(statusDescription),
		"created_at":  kit.ComputedString(createdAtDescription),
	}
}

type dataSource struct{ connection *kit.Connection }

// NewDataSource returns the sursa_webhook data source.
func NewDataSource(connection *kit.Connection) datasource.DataSource { return dataSource{connection} }

func (dataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typeName
}

func (dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes := factAttributes()
	attributes["id"] = schema.StringAttribute{
		MarkdownDescription: "The webhook's id. Give either this or `url`.",
		Optional:            true,
		Computed:            true,
		Validators:          []validator.String{kit.ID, stringvalidator.ExactlyOneOf(path.MatchRoot("url"))},
	}
	attributes["url"] = schema.StringAttribute{
		MarkdownDescription: "Where deliveries go. As an argument, it must match exactly one webhook.",
		Optional:            true,
		Computed:            true,
		Validators:          []validator.String{urlValidator{}},
	}
	resp.Schema = schema.Schema{MarkdownDescription: "One webhook, found by id or URL, without its secret.", Attributes: attributes}
}

func (d dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var given facts
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &given)...)
	client := d.connection.Client(diags)
	if diags.HasError() {
		return
	}
	find, wanted := findByID, given.ID
	if wanted.IsNull() {
		find, wanted = findByURL, given.URL
	}
	webhook, err := find(ctx, client, wanted.ValueString())
	if err != nil {
		diags.Append(kit.Failure("Could not read the webhook", err))
		return
	}
	diags.Append(resp.State.Set(ctx, factsOf(webhook))...)
}
