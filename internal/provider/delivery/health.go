package delivery

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

var healthAttribute = schema.MapNestedAttribute{
	MarkdownDescription: "Each webhook's health, by id.",
	Computed:            true,
	NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"healthy":           attribute.ComputedBool("Whether each event that Sursa queued for it has arrived or is on its way."),
		"problem":           attribute.ComputedString("Null if it is healthy. Otherwise `missing`, `unknown`, `disabled`, `paused`, `failing`, `stalled` or `exhausted`."),
		"description":       attribute.ComputedString("The webhook's description."),
		"status":            attribute.ComputedString("`active`, `paused` or `disabled`. Empty if the webhook could not be read."),
		"queued":            attribute.ComputedNumber("Events that wait or are being retried, of any age."),
		"exhausted":         attribute.ComputedNumber("Events that Sursa gave up on within the window."),
		"blocking_event_id": attribute.ComputedString("The event that holds up the queue. Null if the queue moves."),
		"oldest_queued_at":  attribute.ComputedString("When the oldest waiting event was queued, in RFC 3339."),
		"failing_since":     attribute.ComputedString("The first failed attempt at an event that has not arrived, in RFC 3339. Null if there is none."),
		"last_status_code":  attribute.ComputedNumber("The receiver's HTTP status at the latest attempt. Null without an attempt or an answer."),
		"last_error":        attribute.ComputedString("What went wrong at the latest attempt, if Sursa says."),
		"last_success_at":   attribute.ComputedString("The latest successful attempt among the deliveries read, in RFC 3339."),
		"secret_issued_at":  attribute.ComputedString("When its current secret was issued, in RFC 3339. Null if Sursa does not say."),
		"truncated":         attribute.ComputedBool("Whether the window has more than the 1,000,000 deliveries that are read. The problem is then `unknown`."),
	}},
}

func healthRow(h recovery.Health) row {
	return row{
		"healthy": boolean(h.Healthy()), "problem": textOrNull(h.Problem), "truncated": boolean(h.Truncated()),
		"description": text(h.Description), "status": text(string(h.Webhook.Status)), "secret_issued_at": timestamp(h.Webhook.SecretIssuedAt()),
		"queued": number(int64(h.Queued)), "exhausted": number(int64(h.Exhausted)),
		"blocking_event_id": textOrNull(h.BlockingEventID), "oldest_queued_at": timestamp(h.OldestQueuedAt),
		"failing_since": timestamp(h.FailingSince), "last_success_at": timestamp(h.LastSuccessAt),
		"last_status_code": number(h.LastAttempt.StatusCode), "last_error": text(h.LastAttempt.Error),
	}
}

type healthModel struct {
	WebhookIDs   types.Set      `tfsdk:"webhook_ids"`
	IgnoredIDs   []types.String `tfsdk:"ignore_event_ids"`
	CreatedSince types.String   `tfsdk:"created_since"`
	Healthy      types.Bool     `tfsdk:"healthy"`
	Webhooks     types.Map      `tfsdk:"webhooks"`
}

// NewHealth returns the sursa_webhook_health data source.
func NewHealth() datasource.DataSource {
	return &providerdata.DataSource[healthModel]{
		Name: "sursa_webhook_health", Fetch: fetchHealth,
		Description: "Whether webhooks get their events to their receivers. A receiver that fails shows after its first failed attempt. " +
			"It takes one request per 200 deliveries in the window, and stores no event data.",
		Attributes: map[string]schema.Attribute{
			"webhook_ids":      idSet("The webhooks to check. Defaults to all of the organisation's. Only one that is named here can be `missing`."),
			"ignore_event_ids": idSet("Events that you have given up on, so that they are no problem."),
			"created_since":    attribute.Filter("Where the window for exhausted deliveries starts: "+argument.MomentFormat+". Defaults to `30d`.", argument.Moment),
			"healthy":          attribute.ComputedBool("Whether all of them are healthy."),
			"webhooks":         healthAttribute,
		},
	}
}

func fetchHealth(ctx context.Context, inv *inventory.Inventory, given healthModel, resp *datasource.ReadResponse) {
	diags := &resp.Diagnostics
	rules := recovery.Rules{Since: argument.Moment.Value(given.CreatedSince), IgnoreEvents: attribute.Map(given.IgnoredIDs, argument.ID.Value)}
	fleet := recovery.Fleet{Inventory: inv, Rules: rules}
	var report recovery.Report
	if given.WebhookIDs.IsNull() {
		report = fleet.CheckAll(ctx)
	} else {
		report = fleet.Check(ctx, argument.KnownStrings(given.WebhookIDs.Elements()))
	}

	err := report.ListErr
	mapType := healthAttribute.GetType().TerraformType(ctx).(tftypes.Map)
	byID := map[string]tftypes.Value{}
	for _, h := range report.Rows {
		byID[string(h.Webhook.ID)] = tftypes.NewValue(mapType.ElementType, healthRow(h))
		if sursa.IsUnauthorized(h.Err) {
			err = h.Err
		} else if h.Err != nil {
			diags.AddWarning("The health of a webhook is unknown", fmt.Sprintf("Webhook %s: %s", h.Webhook.ID, recovery.Unreadable{Err: h.Err}))
		}
		for _, note := range h.Notes {
			diags.AddWarning("A note on a webhook's health", fmt.Sprintf("Webhook %s: %s", h.Webhook.ID, note))
		}
	}
	if err != nil {
		diags.Append(diagnostic.Failure("Could not check the health of webhooks", err))
	}
	setResults(resp, row{"healthy": boolean(report.Healthy()), "webhooks": tftypes.NewValue(mapType, byID)})
}

func idSet(description string) schema.SetAttribute {
	checks := []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(argument.ID)}
	return schema.SetAttribute{MarkdownDescription: description, ElementType: types.StringType, Optional: true, Validators: checks}
}
