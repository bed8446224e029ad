package secret

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

type existingSecretValidator struct{ argument.Undescribed }

// ValidateString points at no attribute, because Terraform would print its line, and that may hold the secret.
func (existingSecretValidator) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if _, err := verify.IssuedSecret(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.Append(invalidExistingSecret(err))
	}
}

func invalidExistingSecret(err error) diag.Diagnostic {
	return diag.NewErrorDiagnostic("Invalid existing_secret_wo", diagnostic.Sentence(err.Error())+" If there is none to give, leave the argument null.")
}
