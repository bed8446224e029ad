package delivery

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/kit"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

var deliveryStatus = kit.OneOf("pending", "retrying", "succeeded", "exhausted")

type deliveryRow struct {
	ID            types.String `tfsdk:"id"`
	EventID       types.String `tfsdk:"event_id"`
	EventType     types.String `tfsdk:"event_type"`
	Sequence      types.Int64  `tfsdk:"sequence"`
	Status        types.String `tfsdk:"status"`
	CreatedAt     types.String `tfsdk:"created_at"`
	NextAttemptAt types.String `tfsdk:"next_attempt_at"`
	Attempts      []attemptRow `tfsdk:"attempts"`
}

type attemptRow struct {
	Number      types.Int64  `tfsdk:"number"`
	AttemptedAt types.String `tfsdk:"attempted_at"`
	StatusCode  types.Int64  `tfsdk:"status_code"`
	DurationMS  types.Int64  `tfsdk:"duration_ms"`
	Error       types.String `tfsdk:"error"`
}

func deliveryRowOf(d sursa.Delivery) deliveryRow {
	return deliveryRow{
		ID: types.StringValue(string(d.ID)), EventID: types.StringValue(string(d.EventID)), EventType: types.StringValue(d.EventType),
		Sequence: types.Int64Value(d.Sequence), Status: types.StringValue(d.Status),
		CreatedAt: kit.TimeValue(d.CreatedAt), NextAttemptAt: kit.TimeValue(d.NextAttemptAt),
		Attempts: kit.Rows(d.Attempts, func(a sursa.Attempt) attemptRow {
			return attemptRow{
				Number: types.Int64Value(a.Number), AttemptedAt: kit.TimeValue(a.AttemptedAt), StatusCode: types.Int64PointerValue(a.StatusCode),
				DurationMS: types.Int64Value(a.DurationMS), Error: types.StringPointerValue(a.Error),
			}
		}),
	}
}

type deliveries struct{ connection *kit.Connection }

// NewDeliveries returns the sursa_webhook_deliveries data source.
func NewDeliveries(connection *kit.Connection) datasource.DataSource { return deliveries{connection} }

func (deliveries) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "sursa_webhook_deliveries"
}

func (deliveries) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "A webhook's deliveries, each with its attempts."
	resp.Schema.Attributes = withWindow(map[string]schema.Attribute{
		"webhook_id": schema.StringAttribute{MarkdownDescription: "The webhook's id.", Required: true, Validators: kit.ID.Validators()},
		"status":     kit.Filter("Only deliveries with this status: `pending`, `retrying`, `succeeded` or `exhausted`.", deliveryStatus),
		"event_type": kit.Filter(typeFilterDescription, kit.TypePattern),
		"deliveries": kit.ComputedRows("The matching deliveries, newest first.", map[string]schema.Attribute{
			"id":              kit.ComputedString("The delivery's id, for the `sursa_webhook_redeliver` action."),
			"event_id":        kit.ComputedString("The event's id, which the receiver gets as `webhook-id`."),
			"event_type":      kit.ComputedString("The event's type."),
			"sequence":        kit.ComputedNumber("The delivery's place in the webhook's order."),
			"status":          kit.ComputedString("`pending`, `retrying`, `succeeded`, or `exhausted` once all nine attempts have failed."),
			"created_at":      kit.ComputedString("When the delivery was queued, in RFC 3339."),
			"next_attempt_at": kit.ComputedString("When the next attempt is due. Null if none is scheduled."),
			"attempts": kit.ComputedRows("The attempts so far.", map[string]schema.Attribute{
				"number":       kit.ComputedNumber("Counts from 1."),
				"attempted_at": kit.ComputedString("When the attempt started, in RFC 3339."),
				"status_code":  kit.ComputedNumber("The receiver's HTTP status. Null if it did not answer."),
				"duration_ms":  kit.ComputedNumber("How long the attempt took, in milliseconds."),
				"error":        kit.ComputedString("What went wrong, if Sursa says."),
			}),
		}),
	})
}

func (d deliveries) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var state struct {
		window
		WebhookID  types.String  `tfsdk:"webhook_id"`
		Status     types.String  `tfsdk:"status"`
		EventType  types.String  `tfsdk:"event_type"`
		Deliveries []deliveryRow `tfsdk:"deliveries"`
	}
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &state)...)
	id := kit.ID.Read("webhook_id", state.WebhookID, diags)
	filter := sursa.DeliveryFilter{
		Status: deliveryStatus.Read("status", state.Status, diags), EventType: kit.TypePattern.Read("event_type", state.EventType, diags),
		CreatedSince: state.since(diags), Limit: state.limit(),
	}
	client := d.connection.Client(diags)
	if diags.HasError() {
		return
	}
	found, err := client.Deliveries(ctx, id, filter)
	if err != nil {
		diags.Append(kit.LookupFailure("Could not read the deliveries of webhook "+string(id), err, "webhook_id"))
		return
	}
	state.Deliveries, state.Truncated = kit.Rows(found.Rows, deliveryRowOf), types.BoolValue(found.Truncated)
	diags.Append(resp.State.Set(ctx, state)...)
}
