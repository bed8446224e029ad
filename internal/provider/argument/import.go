package argument

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// ImportID returns what a user imports by: the id, or else the given attribute of the identity.
func ImportID(ctx context.Context, req resource.ImportStateRequest, identityAttribute string, diags *diag.Diagnostics) string {
	if req.ID != "" || req.Identity == nil || req.Identity.Raw.IsNull() {
		return req.ID
	}
	var given types.String
	diags.Append(req.Identity.GetAttribute(ctx, path.Root(identityAttribute), &given)...)
	return given.ValueString()
}
