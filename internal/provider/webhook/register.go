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
	wanted := plan.settings()
	var isUnique *inventory.Precondition
	if !plan.AllowDuplicate.ValueBool() {
		unlock := inv.LockCreate(wanted)
		defer unlock()
		isUnique = inv.Unique("", wanted, func(why error) { diags.Append(notGuarded(plan, why)) })
		if err := isUnique.Check(ctx); err != nil {
			diags.Append(createFailure(plan, err))
			return sursa.Registration{}, inventory.Owner{}
		}
	}
	owner := inv.Owner(ctx) // before, so that no secret waits for it
	made, err := inv.Create(ctx, wanted, isUnique)
	if _, mayExist := errors.AsType[*transport.OutcomeUnknownError](err); mayExist {
		_ = inv.API.Wait(ctx, sursa.ReadLag, "create", "the webhook may exist, and the next apply's guard has to find it in the list")
	}
	if err != nil {
		diags.Append(createFailure(plan, err))
	} else if isUnique != nil && made.DeliveryKey() != wanted.DeliveryKey() {
		undoIfDuplicate(ctx, inv, plan, &made, diags)
	}
	return made, owner
}

// undoIfDuplicate runs the guard again in Sursa's spelling, which was not known before. Nobody has the new secret yet.
func undoIfDuplicate(ctx context.Context, inv *inventory.Inventory, plan resourceModel, made *sursa.Registration, diags *diag.Diagnostics) {
	refusal := inv.Unique(made.ID, made.Settings, func(error) {}).Check(ctx) // the first check has warned if there is no list
	if refusal == nil {
		return
	}
	if err := inv.Delete(ctx, made.ID); err != nil {
		made.Problem = errors.Join(made.Problem, fmt.Errorf("it may be a duplicate, so look in Sursa for another webhook with its URL: %w", err))
		return
	}
	diags.Append(createFailure(plan, refusal))
}

func createFailure(plan resourceModel, err error) diag.Diagnostic {
	if duplicates, found := errors.AsType[*inventory.DuplicateError](err); found {
		return duplicateExists(plan, duplicates.IDs)
	}
	if _, wasNotSent := errors.AsType[*inventory.UnmetError](err); wasNotSent {
		return diagnostic.Failure("Could not check for a duplicate of the webhook "+plan.name(),
			fmt.Errorf("%w. Nothing was created; allow_duplicate = true skips this check", err))
	}
	return diagnostic.Failure("Could not create the webhook "+plan.name(), err, quotableAttributes...)
}

func notGuarded(plan resourceModel, why error) diag.Diagnostic {
	return diag.NewWarningDiagnostic("Could not check for a duplicate webhook", diagnostic.Sentence(why.Error())+
		"\n\nThe webhook "+plan.name()+" is created without that check. Look in Sursa for one that a killed apply left behind.")
}

func duplicateExists(plan resourceModel, duplicates []sursa.ID) diag.Diagnostic {
	detail := fmt.Sprintf(duplicateAdvice, duplicates[0])
	for _, other := range duplicates[1:] {
		detail += fmt.Sprintf("\n\nWebhook %s is a duplicate too. If a failed apply left that one behind as well, delete it in Sursa.", other)
	}
	return diag.NewErrorDiagnostic("The webhook "+plan.name()+" exists already", detail)
}
