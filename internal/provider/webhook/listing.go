package webhook

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/scrub"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	statusFilterDescription = "Only webhooks with this status: `active`, `paused` or `disabled`."
	eventFilterDescription  = "Only webhooks that subscribe to this event type, or to one that matches a pattern such as `card.*`."
)

var statusFilter = argument.OneOf(sursa.WebhookStatuses...)

// filter is shared by the sursa_webhooks data source and the list resource.
type filter struct {
	Status types.String `tfsdk:"status"`
	Event  types.String `tfsdk:"event"`
}

// search returns the matching webhooks, oldest first so that a new one moves no other.
func (f filter) search(ctx context.Context, inv *inventory.Inventory, diags *diag.Diagnostics) []sursa.Webhook {
	wanted := inventory.Filter{Status: statusFilter.Read("status", f.Status, diags), Event: argument.TypePattern.Read("event", f.Event, diags)}
	if diags.HasError() {
		return nil
	}
	found, err := inv.List(ctx, wanted)
	if err != nil {
		diags.Append(diagnostic.Failure("Could not list webhooks", err))
		return nil
	}
	diagnostic.WarnOfUnknownStatuses(found.UnknownStatuses, diags)
	return found.Rows
}

type listModel struct {
	filter
	Webhooks []dataModel `tfsdk:"webhooks"`
}

// NewListDataSource returns the sursa_webhooks data source.
func NewListDataSource() datasource.DataSource {
	return &providerdata.DataSource[listModel]{
		Name: "sursa_webhooks", Fetch: fetchWebhooks,
		Description: "The organisation's webhooks, without their secrets.",
		Attributes: map[string]schema.Attribute{
			"status":   attribute.Filter(statusFilterDescription, statusFilter),
			"event":    attribute.Filter(eventFilterDescription, argument.TypePattern),
			"webhooks": attribute.ComputedRows("The matching webhooks, oldest first.", reportedAttributes()),
		},
	}
}

func fetchWebhooks(ctx context.Context, inv *inventory.Inventory, state listModel, resp *datasource.ReadResponse) {
	state.Webhooks = attribute.Map(state.search(ctx, inv, &resp.Diagnostics), newDataModel)
	resp.Diagnostics.Append(resp.State.Set(ctx, state)...)
}

type listResource struct{ providerdata.ForResource }

// NewListResource returns the sursa_webhook list resource, which serves terraform query.
func NewListResource() list.ListResource { return &listResource{} }

func (*listResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName
}

func (*listResource) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	resp.Schema.MarkdownDescription = "Finds webhooks for `terraform query`, oldest first, so that they can be imported in bulk."
	resp.Schema.Attributes = map[string]listschema.Attribute{
		"status": listschema.StringAttribute{MarkdownDescription: statusFilterDescription, Optional: true, Validators: statusFilter.Validators()},
		"event":  listschema.StringAttribute{MarkdownDescription: eventFilterDescription, Optional: true, Validators: argument.TypePattern.Validators()},
	}
}

func (l *listResource) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	var given filter
	diags := req.Config.Get(ctx, &given)
	found := given.search(ctx, l.Provider.Inventory(&diags), &diags)
	if req.Limit > 0 && int64(len(found)) > req.Limit {
		diags.AddWarning("The query leaves webhooks out",
			fmt.Sprintf("%d webhooks match, but the list block's limit is %d. Raise limit to get them all.", len(found), req.Limit))
		found = found[:req.Limit]
	}
	if len(found) == 0 && len(diags) > 0 {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(yield func(list.ListResult) bool) {
		for _, webhook := range found {
			state := newImportedModel(webhook)
			result := req.NewListResult(ctx)
			result.DisplayName = scrub.Printable(sursa.Host(webhook.URL) + " " + webhook.Description)
			result.Diagnostics = diags
			diags = nil
			result.Diagnostics.Append(result.Identity.Set(ctx, identityModel{state.ID})...)
			if req.IncludeResource {
				result.Diagnostics.Append(result.Resource.Set(ctx, state)...)
			}
			if !yield(result) {
				return
			}
		}
	}
}
