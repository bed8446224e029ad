package delivery

import (
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// webhookAction is an action on the webhook in its webhook_id argument.
type webhookAction struct {
	providerdata.ForAction
	name        string
	description string
	arguments   map[string]schema.Attribute // besides webhook_id
	run         func(context.Context, invocation)
}

type invocation struct {
	inv      *inventory.Inventory
	webhook  sursa.ID
	config   tfsdk.Config
	diags    *diag.Diagnostics
	progress func(message string)
}

func (a *webhookAction) Metadata(_ context.Context, _ action.MetadataRequest, resp *action.MetadataResponse) {
	resp.TypeName = a.name
}

func (a *webhookAction) Schema(_ context.Context, _ action.SchemaRequest, resp *action.SchemaResponse) {
	resp.Schema.MarkdownDescription = a.description
	resp.Schema.Attributes = map[string]schema.Attribute{
		"webhook_id": schema.StringAttribute{MarkdownDescription: "The webhook's id.", Required: true, Validators: argument.ID.Validators()},
	}
	maps.Copy(resp.Schema.Attributes, a.arguments)
}

func (a *webhookAction) Invoke(ctx context.Context, req action.InvokeRequest, resp *action.InvokeResponse) {
	var given types.String
	diags := &resp.Diagnostics
	diags.Append(req.Config.GetAttribute(ctx, path.Root("webhook_id"), &given)...)
	call := invocation{
		inv: a.Provider.Inventory(diags), webhook: argument.ID.Read("webhook_id", given, diags), config: req.Config, diags: diags,
		progress: func(message string) { resp.SendProgress(action.InvokeProgressEvent{Message: message}) },
	}
	if !diags.HasError() {
		a.run(providerdata.ForWebhook(ctx, call.webhook), call)
	}
}

// NewTest returns the sursa_webhook_test action.
func NewTest() action.Action {
	return &webhookAction{
		name: "sursa_webhook_test", run: sendTest,
		description: "Sends a signed test event, and fails unless the receiver answers 2xx.",
	}
}

func sendTest(ctx context.Context, call invocation) {
	answer, err := recovery.Test(ctx, call.inv, call.webhook)
	if err != nil {
		call.diags.Append(diagnostic.LookupFailure("The test event of webhook "+string(call.webhook)+" was not delivered", err, "webhook_id"))
		return
	}
	call.progress("The receiver " + answer.String())
}

// NewResume returns the sursa_webhook_resume action.
func NewResume() action.Action {
	return &webhookAction{
		name: "sursa_webhook_resume", run: resume,
		description: "Resumes a paused webhook, whose queued events then go out in order. It leaves an active one alone and fails for a disabled one.",
	}
}

func resume(ctx context.Context, call invocation) {
	resumed, err := call.inv.ResumeIfPaused(ctx, call.webhook)
	switch {
	case err != nil:
		call.diags.Append(diagnostic.LookupFailure("Could not resume webhook "+string(call.webhook), err, "webhook_id"))
	case resumed:
		call.progress("Resumed webhook " + string(call.webhook))
	default:
		call.progress("Webhook " + string(call.webhook) + " is not paused")
	}
}

// NewRedeliver returns the sursa_webhook_redeliver action.
func NewRedeliver() action.Action {
	return &webhookAction{
		name: "sursa_webhook_redeliver", run: redeliver,
		description: "Queues deliveries again, each with its original `webhook-id`. It stops at the first one that Sursa refuses.",
		arguments: map[string]schema.Attribute{
			"delivery_ids": schema.ListAttribute{
				MarkdownDescription: "The deliveries' ids, in the order to send them. An empty list does nothing.",
				ElementType:         types.StringType,
				Required:            true,
				Validators:          []validator.List{listvalidator.NoNullValues(), listvalidator.ValueStringsAre(argument.ID)},
			},
		},
	}
}

func redeliver(ctx context.Context, call invocation) {
	var given []types.String
	call.diags.Append(call.config.GetAttribute(ctx, path.Root("delivery_ids"), &given)...)
	ids := attribute.Map(given, func(id types.String) sursa.ID { return argument.ID.Read("delivery_ids", id, call.diags) })
	if call.diags.HasError() {
		return
	}
	for i, id := range ids {
		which := fmt.Sprintf("delivery %s (%d of %d) of webhook %s", id, i+1, len(ids), call.webhook)
		if err := call.inv.API.Redeliver(ctx, call.webhook, id); err != nil {
			call.diags.Append(diagnostic.LookupFailure("Stopped at "+which, err, "delivery_ids"))
			return
		}
		call.progress("Queued " + which)
	}
}
