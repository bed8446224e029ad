package delivery

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// NewRecover returns the sursa_webhook_recover action.
func NewRecover() action.Action {
	return &webhookAction{
		name: "sursa_webhook_recover",
		run:  recoverWebhook,
		description: "Does what the `recover` command does. It sends a test event, and fails if the receiver still does. " +
			"Then it resumes the webhook, waits for the queue, and redelivers what is exhausted. It fails unless every event arrives. Each invocation spends one of the nine attempts of the event that holds up the queue.",
		arguments: map[string]schema.Attribute{
			"created_since": schema.StringAttribute{
				MarkdownDescription: "From when on exhausted deliveries are sent again: " + argument.MomentFormat + ". Defaults to `30d`.",
				Optional:            true,
				Validators:          argument.Moment.Validators(),
			},
			"ignore_event_ids": schema.SetAttribute{
				MarkdownDescription: "Events that you have given up on, so that they are neither redelivered nor missed.",
				ElementType:         types.StringType,
				Optional:            true,
				Validators:          []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(argument.ID)},
			},
		},
	}
}

func recoverWebhook(ctx context.Context, call invocation) {
	var given types.String
	call.diags.Append(call.config.GetAttribute(ctx, path.Root("created_since"), &given)...)
	since := argument.Moment.Read("created_since", given, call.diags)
	var ignored []types.String
	call.diags.Append(call.config.GetAttribute(ctx, path.Root("ignore_event_ids"), &ignored)...)
	if call.diags.HasError() {
		return
	}
	work := recovery.Recovery{
		Inventory: call.inv,
		Rules:     recovery.Rules{Since: since, IgnoreEvents: attribute.Map(ignored, argument.ID.Value)},
		Say:       call.progress,
		Count: func(t recovery.Tally) {
			call.progress(fmt.Sprintf("%d of %d deliveries have arrived so far", t.Arrived, t.Total))
		},
	}
	if err := planAndRun(ctx, work, call.webhook); err != nil {
		call.diags.Append(diagnostic.LookupFailure("Could not recover webhook "+string(call.webhook), err, "webhook_id"))
	}
}

func planAndRun(ctx context.Context, work recovery.Recovery, id sursa.ID) error {
	webhook, err := work.Inventory.Find(ctx, string(id))
	if err != nil {
		return err
	}
	plan, err := work.Plan(ctx, recovery.Health{Webhook: webhook})
	if err != nil {
		return err
	}
	return plan.Run(ctx)
}
