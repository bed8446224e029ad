package secret

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// lookup is what a plan can tell about the webhook in webhook_id.
type lookup int

const (
	notKnownYet      lookup = iota
	createdInThisRun        // an apply plans again, and by then a new webhook has its id
	alreadyThere
	missing // for now: the id may be a mock, which tools such as Terragrunt give before the real one exists
)

// lookUpInPlan takes the empty id for an unknown one.
func lookUpInPlan(ctx context.Context, provider *providerdata.Data, id sursa.ID, diags *diag.Diagnostics) (sursa.Webhook, lookup) {
	inv := provider.OptionalInventory()
	if inv == nil || id == "" {
		return sursa.Webhook{}, notKnownYet
	}
	if made, isNew := inv.Created(id); isNew {
		return made, createdInThisRun
	}
	live, err := inv.Cached(ctx, inventory.JustWritten(id), inventory.AnyVersion)
	if errors.Is(err, inventory.ErrNotFoundForKey) {
		diags.AddAttributeWarning(path.Root("webhook_id"), "This plan names a webhook that does not exist", fmt.Sprintf(
			"This API key finds no webhook %s. If that id is a mock, there is nothing to do. Otherwise the apply fails: "+
				"check webhook_id, and that the API key belongs to the right organisation.", id))
		return sursa.Webhook{}, missing
	}
	if err != nil {
		diags.Append(diagnostic.LookupFailure("Could not read webhook "+string(id), err, "webhook_id"))
	}
	return live, alreadyThere
}
