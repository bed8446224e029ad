package secret

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// issuedSecret reads existing_secret_wo, and spells it as Sursa does.
var issuedSecret argument.Parser[string] = func(text string) (string, error) {
	secret, err := verify.RealSecret(text)
	if err != nil {
		return "", fmt.Errorf("%w. If there is none to give, leave the argument null", err)
	}
	return secret, nil
}

// secretFingerprint is the same for all spellings of a secret, and empty without one.
func secretFingerprint(given types.String) string {
	if secret := issuedSecret.Value(given); secret != "" {
		return rotation.Fingerprint(secret)
	}
	return ""
}

func supersededExistingSecret(state rotation.State) diag.Diagnostic {
	return diag.NewErrorDiagnostic("The secret to adopt is superseded", fmt.Sprintf(
		"existing_secret_wo is the secret that a sursa_webhook was created with, and that webhook has been rotated since. "+
			"Give the secret that webhook %s got at %s, or leave the argument out to get a new one.",
		state.WebhookID, duration.Text(state.LatestKnown())))
}
