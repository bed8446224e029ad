package delivery

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

var deliveryStatus = argument.OneOf(sursa.DeliveryStatuses...)

var (
	attemptsAttribute = attribute.ComputedRows("The attempts so far.", map[string]schema.Attribute{
		"number":       attribute.ComputedNumber("Counts from 1."),
		"attempted_at": attribute.ComputedString("When the attempt started, in RFC 3339."),
		"status_code":  attribute.ComputedNumber("The receiver's HTTP status. Null if it did not answer."),
		"duration_ms":  attribute.ComputedNumber("How long the attempt took, in milliseconds."),
		"error":        attribute.ComputedString("What went wrong, if Sursa says."),
	})
	attemptRows = rowsOf(attemptsAttribute, func(a sursa.Attempt) row {
		return row{
			"number": number(a.Number), "attempted_at": timestamp(a.AttemptedAt), "status_code": number(a.StatusCode),
			"duration_ms": number(a.DurationMS), "error": text(a.Error),
		}
	})

	deliveriesAttribute = attribute.ComputedRows("The matching deliveries, newest first.", map[string]schema.Attribute{
		"id":              attribute.ComputedString("The delivery's id, for the `sursa_webhook_redeliver` action."),
		"event_id":        attribute.ComputedString("The event's id, which the receiver gets as `webhook-id`."),
		"event_type":      attribute.ComputedString("The event's type."),
		"sequence":        attribute.ComputedNumber("The delivery's place in the webhook's order."),
		"status":          attribute.ComputedString("`pending`, `retrying`, `succeeded`, or `exhausted` once all nine attempts have failed."),
		"created_at":      attribute.ComputedString("When the delivery was queued, in RFC 3339."),
		"next_attempt_at": attribute.ComputedString("When the next attempt is due. Null if none is scheduled."),
		"attempts":        attemptsAttribute,
	})
	deliveryRows = rowsOf(deliveriesAttribute, func(d sursa.Delivery) row {
		return row{
			"id": text(string(d.ID)), "event_id": text(string(d.EventID)), "event_type": text(d.EventType), "sequence": number(d.Sequence),
			"status": text(string(d.Status)), "created_at": timestamp(d.CreatedAt), "next_attempt_at": timestamp(d.NextAttemptAt),
			"attempts": attemptRows(d.Attempts),
		}
	})
)

type deliveriesModel struct {
	window
	WebhookID  types.String `tfsdk:"webhook_id"`
	Status     types.String `tfsdk:"status"`
	EventType  types.String `tfsdk:"event_type"`
	Deliveries types.List   `tfsdk:"deliveries"`
}

// NewDeliveries returns the sursa_webhook_deliveries data source.
func NewDeliveries() datasource.DataSource {
	return &providerdata.DataSource[deliveriesModel]{
		Name: "sursa_webhook_deliveries", Fetch: fetchDeliveries,
		Description: "A webhook's deliveries, each with its attempts.",
		Attributes: withWindow(map[string]schema.Attribute{
			"webhook_id": schema.StringAttribute{MarkdownDescription: "The webhook's id.", Required: true, Validators: argument.ID.Validators()},
			"status":     attribute.Filter("Only deliveries with this status: `pending`, `retrying`, `succeeded` or `exhausted`.", deliveryStatus),
			"event_type": attribute.Filter(typeFilterDescription, argument.TypePattern),
			"deliveries": deliveriesAttribute,
		}),
	}
}

func fetchDeliveries(ctx context.Context, inv *inventory.Inventory, given deliveriesModel, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	id := argument.ID.Value(given.WebhookID)
	filter := sursa.DeliveryFilter{
		Status: deliveryStatus.Value(given.Status), EventType: argument.TypePattern.Value(given.EventType),
		CreatedSince: given.since(), Limit: given.limit(),
	}
	found, err := inv.API.Deliveries(ctx, id, filter)
	if err != nil {
		diags.Append(diagnostic.LookupFailure("Could not read the deliveries of webhook "+string(id), withNarrowing(err), "webhook_id"))
		return
	}
	diagnostic.WarnOfMisspelling("event_type", string(filter.EventType), diags)
	diagnostic.WarnOfUnknownStatuses(found.UnknownStatuses, diags)
	setResults(resp, row{"deliveries": deliveryRows(found.Rows), "truncated": boolean(found.Truncated)})
}
