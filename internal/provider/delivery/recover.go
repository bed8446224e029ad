package delivery

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/action/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
)

// NewRecover returns the sursa_webhook_recover action.
func NewRecover() action.Action {
	return &webhookAction{
		name: "sursa_webhook_recover",
		run:  recoverWebhook,
		description: "Does what the `recover` command does. It sends a test event, and fails if the receiver still does. " +
			"Then it resumes the webhook, waits for the queue, and redelivers what is exhausted. It fails unless every event arrives. Invoking it twice is harmless.",
		arguments: map[string]schema.Attribute{
			"created_since": schema.StringAttribute{
				MarkdownDescription: "From when on exhausted deliveries are sent again: " + argument.MomentFormat + ". Defaults to `30d`.",
				Optional:            true,
				Validators:          argument.Moment.Validators(),
			},
		},
	}
}

func recoverWebhook(ctx context.Context, call invocation) {
	var given types.String
	call.diags.Append(call.config.GetAttribute(ctx, path.Root("created_since"), &given)...)
	since := argument.Moment.Read("created_since", given, call.diags)
	if call.diags.HasError() {
		return
	}
	webhook, err := call.inv.Find(ctx, string(call.webhook))
	if err == nil {
		count := func(arrived, total int) {
			call.progress(fmt.Sprintf("%d of %d deliveries have arrived so far", arrived, total))
		}
		err = recovery.Recovery{Inventory: call.inv, Webhook: webhook, Since: since, Say: call.progress, Count: count}.Run(ctx)
	}
	if err != nil {
		call.diags.Append(diagnostic.LookupFailure("Could not recover webhook "+string(call.webhook), err, "webhook_id"))
	}
}
