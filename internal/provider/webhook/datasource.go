package webhook

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func reportedAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":                         attribute.ComputedString("The webhook's id."),
		"url":                        attribute.ComputedString("Where deliveries go."),
		"events":                     schema.SetAttribute{MarkdownDescription: "The event types delivered.", ElementType: types.StringType, Computed: true},
		"description":                attribute.ComputedString("A note for people."),
		"payload":                    attribute.ComputedString("`full` or `thin`."),
		"status":                     attribute.ComputedString(statusDescription),
		"created_at":                 attribute.ComputedString(createdAtDescription),
		"secret_issued_at":           attribute.ComputedString("When the current secret was issued, in RFC 3339. Null if Sursa does not say."),
		"previous_secret_expires_at": attribute.ComputedString("When the previous secret stops signing. Null if no overlap is open, or Sursa does not say."),
	}
}

// dataModel adds what would be drift on the resource.
type dataModel struct {
	reportedModel
	SecretIssuedAt    types.String `tfsdk:"secret_issued_at"`
	PreviousExpiresAt types.String `tfsdk:"previous_secret_expires_at"`
}

func newDataModel(webhook sursa.Webhook) dataModel {
	return dataModel{newReportedModel(webhook), attribute.Time(webhook.SecretIssuedAt()), attribute.Time(webhook.PreviousExpiresAt.Value)}
}

// NewDataSource returns the sursa_webhook data source.
func NewDataSource() datasource.DataSource {
	attributes := reportedAttributes()
	attributes["id"] = schema.StringAttribute{
		MarkdownDescription: "The webhook's id. Give either this or `url`.",
		Optional:            true,
		Computed:            true,
		Validators:          []validator.String{argument.ID, stringvalidator.ExactlyOneOf(path.MatchRoot("id"), path.MatchRoot("url"))},
	}
	attributes["url"] = schema.StringAttribute{
		MarkdownDescription: "Where deliveries go. As an argument, it must match exactly one webhook.",
		Optional:            true,
		Computed:            true,
		Validators:          []validator.String{urlValidator},
	}
	return &providerdata.DataSource[dataModel]{
		Name: typeName, Fetch: fetchWebhook,
		Description: "One webhook, found by id or URL, without its secret.", Attributes: attributes,
	}
}

func fetchWebhook(ctx context.Context, inv *inventory.Inventory, given dataModel, resp *datasource.ReadResponse) {
	webhook, err := inv.Find(ctx, cmp.Or(given.ID.ValueString(), given.URL.ValueString()))
	if err != nil {
		resp.Diagnostics.Append(diagnostic.Failure("Could not read the webhook", err))
		return
	}
	// A plan that defers the read has promised the argument as it was given.
	found := newDataModel(webhook)
	if given.ID.IsNull() {
		found.URL = given.URL
	} else {
		found.ID = given.ID
	}
	resp.Diagnostics.Append(resp.State.Set(ctx, found)...)
}
