package providerdata

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// FindImported returns the webhook that a user imports by its id or URL, or else by the given attribute of the identity.
func (d *Data) FindImported(ctx context.Context, req resource.ImportStateRequest, identityAttribute string, diags *diag.Diagnostics) sursa.Webhook {
	if req.ID == "" && req.Identity != nil && !req.Identity.Raw.IsNull() {
		diags.Append(req.Identity.GetAttribute(ctx, path.Root(identityAttribute), &req.ID)...)
	}
	inv := d.Inventory(diags)
	if diags.HasError() {
		return sursa.Webhook{}
	}
	inv.StartIdentifying(ctx) // for the refresh that follows, which records the owner
	webhook, err := inv.Find(ctx, req.ID)
	if err != nil {
		diags.Append(diagnostic.Failure("Could not find the webhook to import", err))
	}
	return webhook
}
