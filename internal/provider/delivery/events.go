package delivery

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

var (
	eventsAttribute = attribute.ComputedRows("The matching events, newest first.", eventAttributes())
	eventRows       = rowsOf(eventsAttribute, eventRow)
)

func eventRow(e sursa.Event) row {
	return row{
		"id": text(string(e.ID)), "type": text(e.Type), "created_at": timestamp(e.CreatedAt), "org_id": number(e.OrgID),
		"api_version": text(e.APIVersion), "object_type": text(e.Object.Type), "object_id": text(e.Object.ID()),
		"data": text(exactJSON(e.Data)),
	}
}

func eventAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":          attribute.ComputedString("The event's id."),
		"type":        attribute.ComputedString("The event's type, such as `card.published`."),
		"created_at":  attribute.ComputedString("When it happened, in RFC 3339."),
		"org_id":      attribute.ComputedNumber("The organisation's id."),
		"api_version": attribute.ComputedString("The API version that shaped `data`."),
		"object_type": attribute.ComputedString("The kind of thing that the event is about, such as `card`."),
		"object_id":   attribute.ComputedString("That thing's id."),
		"data":        attribute.ComputedString("The event's details as JSON text, for `jsondecode`. Numbers and text are kept exactly."),
	}
}

type eventsModel struct {
	window
	Type   types.String `tfsdk:"type"`
	Events types.List   `tfsdk:"events"`
}

// NewEvents returns the sursa_webhook_events data source.
func NewEvents() datasource.DataSource {
	return &providerdata.DataSource[eventsModel]{
		Name: "sursa_webhook_events", Fetch: fetchEvents,
		Description: "The event feed: every event of the last 30 days, whether a webhook subscribes to it or not. " +
			"Like every data source, its result is stored in state.",
		Attributes: withWindow(map[string]schema.Attribute{
			"type":   attribute.Filter(typeFilterDescription, argument.TypePattern),
			"events": eventsAttribute,
		}),
	}
}

func fetchEvents(ctx context.Context, inv *inventory.Inventory, given eventsModel, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	filter := sursa.EventFilter{Types: sursa.Types{argument.TypePattern.Value(given.Type)}, CreatedSince: inv.API.TimeOf(ctx, given.since()), Limit: given.limit()}
	found, err := inv.API.Events(ctx, filter)
	if err != nil {
		diags.Append(diagnostic.Failure("Could not read the event feed", withNarrowing(err), "type", "created_since"))
		return
	}
	diagnostic.WarnOfMisspelling("type", string(filter.Types[0]), diags)
	if gap := recovery.BeyondFeed(filter.CreatedSince, inv.API.Now()); gap != "" && !found.Truncated {
		diags.AddAttributeWarning(path.Root("created_since"), "created_since is older than the feed", gap+" Set it to 30d or less.")
	}
	setResults(resp, row{"events": eventRows(found.Rows), "truncated": boolean(found.Truncated)})
}

// NewEvent returns the sursa_webhook_event data source.
func NewEvent() datasource.DataSource {
	attributes := eventAttributes()
	attributes["id"] = schema.StringAttribute{MarkdownDescription: "The event's id.", Required: true, Validators: argument.ID.Validators()}
	return &providerdata.DataSource[types.Object]{
		Name: "sursa_webhook_event", Fetch: fetchEvent,
		Description: "One event of the last 30 days.", Attributes: attributes,
	}
}

func fetchEvent(ctx context.Context, inv *inventory.Inventory, given types.Object, resp *datasource.ReadResponse) {
	id := argument.ID.Value(given.Attributes()["id"].(types.String))
	found, err := inv.API.Event(ctx, id)
	if err != nil {
		resp.Diagnostics.Append(diagnostic.LookupFailure("Could not find event "+string(id)+" in the feed of the last 30 days", err, "id"))
		return
	}
	setResults(resp, eventRow(found))
}
