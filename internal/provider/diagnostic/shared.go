package diagnostic

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// SecretDropped is for a plan that removes a rotation resource and keeps its webhook.
func SecretDropped(id sursa.ID) diag.Diagnostic {
	return diag.NewWarningDiagnostic("This plan destroys the only copy of a webhook's secret", fmt.Sprintf(
		"Webhook %s stays, and keeps signing with the secret of a rotation resource that no longer manages it. "+
			"Sursa cannot show that secret again, so copy it first if you need it. To rename the resource, use a moved block.", id))
}

// WarnOfUnknownStatuses says that a status filter may have missed what it was after.
func WarnOfUnknownStatuses(statuses []string, diags *diag.Diagnostics) {
	if len(statuses) > 0 {
		diags.AddWarning("The status filter met statuses that this provider does not know", fmt.Sprintf(
			"Sursa reports %q, and the filter left those out. They may be its names for the status that you asked for, "+
				"so look at the result without the filter.", statuses))
	}
}

// WarnOfMisspelling is for an event type in the named argument.
func WarnOfMisspelling(name, eventType string, diags *diag.Diagnostics) {
	if hint := sursa.Misspelling(eventType); hint != "" {
		diags.AddAttributeWarning(path.Root(name), "An event type may be misspelt", hint+" A misspelt type matches no event.")
	}
}
