package webhook

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const duplicateAdvice = `Webhook %[1]s has the same URL, events and payload, so a second one would deliver every event twice. ` +
	`An apply that was killed may have left it behind. If that has emptied a local terraform.tfstate, ` +
	`first put terraform.tfstate.backup in its place: it holds your secrets. To import the webhook, add this block, with the resource's own address:

  import {
    to = sursa_webhook.NAME
    id = %[1]q
  }

If two resources in your configuration have this URL, remove one. If you renamed the resource without a moved block, ` +
	`this apply destroys the old webhook: apply again.

Set allow_duplicate = true if you want both webhooks, or if the plan says "create replacement and then destroy". ` +
	`That order comes from create_before_destroy, on this resource or on any that depends on it.`

// register creates the webhook, unless it would be the duplicate of another.
func register(ctx context.Context, inv *inventory.Inventory, plan resourceModel, diags *diag.Diagnostics) (sursa.Registration, inventory.Owner) {
	inv.StartIdentifying(ctx)
	wanted, isGuarded := plan.settings(), !plan.AllowDuplicate.ValueBool()
	if isGuarded {
		defer inv.LockCreate(wanted)()
		diags.Append(checkForDuplicate(ctx, inv, plan, "", wanted)...)
		if diags.HasError() {
			return sursa.Registration{}, inventory.Owner{}
		}
	}
	owner := inv.Owner(ctx) // before, so that no secret waits for it
	made, err := inv.Create(ctx, wanted)
	if _, mayExist := errors.AsType[*transport.OutcomeUnknownError](err); mayExist {
		_ = inv.API.Sleep(ctx, sursa.ReadLag) // so that the list shows it to the next apply's guard, however soon that starts
	}
	if err != nil {
		diags.Append(diagnostic.Failure("Could not create the webhook "+plan.name(), err, quotableAttributes...))
	} else if isGuarded && made.DeliveryKey() != wanted.DeliveryKey() {
		undoIfDuplicate(ctx, inv, plan, &made, diags)
	}
	return made, owner
}

// undoIfDuplicate runs the guard again in Sursa's spelling, which was not known before. Nobody has the new secret yet.
func undoIfDuplicate(ctx context.Context, inv *inventory.Inventory, plan resourceModel, made *sursa.Registration, diags *diag.Diagnostics) {
	refusal := checkForDuplicate(ctx, inv, plan, made.ID, made.Settings)
	if !refusal.HasError() {
		return
	}
	if err := inv.Delete(ctx, made.ID); err != nil {
		made.Problem = errors.Join(made.Problem, fmt.Errorf("it may be a duplicate, so look in Sursa for another webhook with its URL: %w", err))
		return
	}
	diags.Append(refusal...)
}

func checkForDuplicate(ctx context.Context, inv *inventory.Inventory, plan resourceModel, id sursa.ID, settings sursa.Settings) (diags diag.Diagnostics) {
	duplicates, err := inv.LastingDuplicates(ctx, id, settings)
	switch {
	case len(duplicates) > 0:
		diags.Append(duplicateExists(plan, duplicates))
	case errors.Is(err, inventory.ErrNoList):
		diags.AddWarning("Could not check for a duplicate webhook",
			diagnostic.Sentence(err.Error())+"\n\nThe webhook "+plan.name()+" is created without that check. Look in Sursa for one that a killed apply left behind.")
	case err != nil:
		diags.Append(diagnostic.Failure("Could not check for a duplicate of the webhook "+plan.name(),
			fmt.Errorf("%w. Nothing was created; allow_duplicate = true skips this check", err)))
	}
	return diags
}

func duplicateExists(plan resourceModel, duplicates []sursa.ID) diag.Diagnostic {
	detail := fmt.Sprintf(duplicateAdvice, duplicates[0])
	for _, other := range duplicates[1:] {
		detail += fmt.Sprintf("\n\nWebhook %s is a duplicate too. If a failed apply left that one behind as well, delete it in Sursa.", other)
	}
	return diag.NewErrorDiagnostic("The webhook "+plan.name()+" exists already", detail)
}
