package secret

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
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

// secretFingerprint is the same for all spellings of a secret, and empty without one.
func secretFingerprint(given types.String) string {
	secret, err := verify.IssuedSecret(given.ValueString())
	if err != nil {
		return ""
	}
	return rotation.Fingerprint(secret)
}

func (r *rotationResource) isKnownSuperseded(given types.String) bool {
	secret, err := verify.IssuedSecret(given.ValueString())
	return err == nil && r.Provider.Plan.IsSuperseded(secret)
}

func supersededExistingSecret(state rotation.State) diag.Diagnostic {
	return diag.NewErrorDiagnostic("The secret to adopt is superseded", fmt.Sprintf(
		"existing_secret_wo is the secret that a sursa_webhook was created with, and that webhook has been rotated since. "+
			"Give the secret that webhook %s got at %s, or leave the argument out to get a new one.",
		state.WebhookID, state.LatestKnown().Format(time.RFC3339)))
}
