package delivery

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/kit"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

type eventRow struct {
	ID         types.String `tfsdk:"id"`
	Type       types.String `tfsdk:"type"`
	CreatedAt  types.String `tfsdk:"created_at"`
	OrgID      types.Int64  `tfsdk:"org_id"`
	APIVersion types.String `tfsdk:"api_version"`
	ObjectType types.String `tfsdk:"object_type"`
	ObjectID   types.String `tfsdk:"object_id"`
	Data       types.String `tfsdk:"data"`
}

func eventRowOf(e sursa.Event) eventRow {
	return eventRow{
		ID: types.StringValue(string(e.ID)), Type: types.StringValue(e.Type), CreatedAt: kit.TimeValue(e.CreatedAt),
		OrgID: types.Int64Value(e.OrgID), APIVersion: types.StringValue(e.APIVersion),
		ObjectType: types.StringValue(e.Object.Type), ObjectID: types.StringValue(string(e.Object.ID)),
		Data: types.StringValue(exactJSON(e.Data)),
	}
}

func eventAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":          kit.ComputedString("The event's id."),
		"type":        kit.ComputedString("The event's type, such as `card.published`."),
		"created_at":  kit.ComputedString("When it happened, in RFC 3339."),
		"org_id":      kit.ComputedNumber("The organisation's id."),
		"api_version": kit.ComputedString("The API version that shaped `data`."),
		"object_type": kit.ComputedString("The kind of thing that the event is about, such as `card`."),
		"object_id":   kit.ComputedString("That thing's id."),
		"data":        kit.ComputedString("The event's details as JSON text, for `jsondecode`. Numbers and text are kept exactly."),
	}
}

type events struct{ connection *kit.Connection }

// NewEvents returns the sursa_webhook_events data source.
func NewEvents(connection *kit.Connection) datasource.DataSource { return events{connection} }

func (events) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "sursa_webhook_events"
}

func (events) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "The event feed: every event of the last 30 days, whether a webhook subscribes to it or not. " +
		"Like every data source, its result is stored in state."
	resp.Schema.Attributes = withWindow(map[string]schema.Attribute{
		"type":   kit.Filter(typeFilterDescription, kit.TypePattern),
		"events": kit.ComputedRows("The matching events, newest first.", eventAttributes()),
	})
}

func (d events) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var state struct {
		window
		Type   types.String `tfsdk:"type"`
		Events []eventRow   `tfsdk:"events"`
	}
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &state)...)
	filter := sursa.EventFilter{Type: kit.TypePattern.Read("type", state.Type, diags), CreatedSince: state.since(diags), Limit: state.limit()}
	client := d.connection.Client(diags)
	if diags.HasError() {
		return
	}
	found, err := client.Events(ctx, filter)
	if err != nil {
		diags.Append(kit.Failure("Could not read the event feed", err, "type", "created_since"))
		return
	}
	state.Events, state.Truncated = kit.Rows(found.Rows, eventRowOf), types.BoolValue(found.Truncated)
	diags.Append(resp.State.Set(ctx, state)...)
}

type event struct{ connection *kit.Connection }

// NewEvent returns the sursa_webhook_event data source.
func NewEvent(connection *kit.Connection) datasource.DataSource { return event{connection} }

func (event) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "sursa_webhook_event"
}

func (event) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "One event of the last 30 days."
	resp.Schema.Attributes = eventAttributes()
	resp.Schema.Attributes["id"] = schema.StringAttribute{MarkdownDescription: "The event's id.", Required: true, Validators: kit.ID.Validators()}
}

func (d event) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var given types.String
	diags := &resp.Diagnostics
	diags.Append(req.Config.GetAttribute(ctx, path.Root("id"), &given)...)
	id := kit.ID.Read("id", given, diags)
	client := d.connection.Client(diags)
	if diags.HasError() {
		return
	}
	found, err := client.Event(ctx, id)
	if err != nil {
		diags.Append(kit.LookupFailure("Could not find event "+string(id)+" in the feed of the last 30 days", err, "id"))
		return
	}
	diags.Append(resp.State.Set(ctx, eventRowOf(found))...)
}
