package delivery

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
)

var healthAttribute = schema.MapNestedAttribute{
	MarkdownDescription: "Each webhook's health, by id.",
	Computed:            true,
	NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
		"healthy":          attribute.ComputedBool("False if it is not active, a delivery is being retried, or one was exhausted in the window."),
		"status":           attribute.ComputedString("`active`, `paused` or `disabled`."),
		"queued":           attribute.ComputedNumber("Deliveries that wait or are being retried, of any age."),
		"exhausted":        attribute.ComputedNumber("Deliveries that Sursa gave up on within the window."),
		"failing_since":    attribute.ComputedString("The first failed attempt of a retried or exhausted delivery, in RFC 3339. Null if there is none."),
		"last_status_code": attribute.ComputedNumber("The receiver's HTTP status at the latest attempt. Null without an attempt or an answer."),
		"last_error":       attribute.ComputedString("What went wrong at the latest attempt, if Sursa says."),
		"last_success_at":  attribute.ComputedString("The latest successful attempt among the deliveries read, in RFC 3339."),
		"truncated": attribute.ComputedBool("Whether there were more than the 1,000 deliveries that are read, so that the counts may be too low. " +
			"A queue of that length is unhealthy."),
	}},
}

func healthRow(h recovery.Health) row {
	return row{
		"healthy":          boolean(h.Healthy()),
		"status":           text(string(h.Webhook.Status)),
		"queued":           number(int64(h.Queued)),
		"exhausted":        number(int64(h.Exhausted)),
		"failing_since":    timestamp(h.FailingSince),
		"last_status_code": number(h.LastAttempt.StatusCode),
		"last_error":       text(h.LastAttempt.Error),
		"last_success_at":  timestamp(h.LastSuccessAt),
		"truncated":        boolean(h.Truncated),
	}
}

type healthDataSource struct{ providerdata.ForDataSource }

// NewHealth returns the sursa_webhook_health data source.
func NewHealth() datasource.DataSource { return &healthDataSource{} }

func (*healthDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = "sursa_webhook_health"
}

func (*healthDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "Whether webhooks get their events to their receivers. A receiver that fails shows after its first failed attempt. " +
		"It takes one to five requests per webhook, and stores no event data."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"webhook_ids": schema.SetAttribute{
			MarkdownDescription: "The webhooks to check. Defaults to all of the organisation's.",
			ElementType:         types.StringType,
			Optional:            true,
			Validators:          []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(argument.ID)},
		},
		"created_since": attribute.Filter("Where the window for exhausted deliveries starts: "+argument.MomentFormat+". Defaults to `7d`.", argument.Moment),
		"healthy":       attribute.ComputedBool("Whether all of them are healthy."),
		"webhooks":      healthAttribute,
	}
}

func (d *healthDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	var given struct {
		WebhookIDs   types.Set    `tfsdk:"webhook_ids"`
		CreatedSince types.String `tfsdk:"created_since"`
		Healthy      types.Bool   `tfsdk:"healthy"`
		Webhooks     types.Map    `tfsdk:"webhooks"`
	}
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &given)...)
	since := cmp.Or(argument.Moment.Read("created_since", given.CreatedSince, diags), duration.Moment{Ago: recovery.HealthWindow})
	inv := d.Provider.Inventory(diags)
	if diags.HasError() {
		return
	}
	var all []recovery.Health
	var err error
	if given.WebhookIDs.IsNull() {
		all, err = recovery.CheckAll(ctx, inv, since, func(int) {})
	} else {
		all, err = recovery.Check(ctx, inv, argument.KnownStrings(given.WebhookIDs.Elements()), since)
	}
	if err != nil {
		diags.Append(diagnostic.Failure("Could not check the health of webhooks", err))
		return
	}

	mapType := healthAttribute.GetType().TerraformType(ctx).(tftypes.Map)
	byID := map[string]tftypes.Value{}
	for _, health := range all {
		byID[string(health.Webhook.ID)] = tftypes.NewValue(mapType.ElementType, healthRow(health))
		if caveat := health.Caveat(); caveat != "" {
			diags.AddWarning("Deliveries have a status that this provider does not know", caveat)
		}
	}
	isAnyUnhealthy := slices.ContainsFunc(all, func(h recovery.Health) bool { return !h.Healthy() })
	setResults(req, resp, row{"healthy": boolean(!isAnyUnhealthy), "webhooks": tftypes.NewValue(mapType, byID)})
}
