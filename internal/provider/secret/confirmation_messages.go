package secret

import (
	"fmt"
	"net/url"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// unconfirmed says what the receiver did, how long there is to mend it, and how.
func unconfirmed(id sursa.ID, target *url.URL, found receiver.Confirmation, live sursa.Webhook) diag.Diagnostic {
	summary, advice := adviceForUnconfirmed(found)
	return diag.NewErrorDiagnostic(fmt.Sprintf(summary, id), fmt.Sprintf(
		"The receiver at %s %s.\n\n%s\n\n%s Every apply asks again, and what depends on this confirmation waits for it.",
		sursa.Host(target.String()), found, live.DescribeOverlap(), advice))
}

func adviceForUnconfirmed(found receiver.Confirmation) (summary, advice string) {
	switch found.Outcome {
	case receiver.Refused:
		return "The receiver of webhook %s refuses the secret",
			"If a write to the secret store has failed, its provider may have saved that write as done: run terraform state rm " +
				"with the address of the resource that writes it, and apply again. If the store is right, have the receiver read it again, or raise timeout. " +
				"If a gateway stands before the receiver, give its token in headers. " +
				"Do not rotate meanwhile, since that ends the previous secret."
	case receiver.Mixed:
		return "Only part of the receiver of webhook %s has the secret",
			"Have the replicas that are behind read the secret store again, or raise timeout."
	case receiver.AcceptsAnything:
		return "The receiver of webhook %s accepts anything",
			"Have it verify the signature of every request, test events too, before it answers. The check command says what else it lacks."
	case receiver.ForgeryUnjudged:
		return "The receiver of webhook %s gives no answer to a wrong signature", "Have it answer 401 to one."
	case receiver.NotReached:
		return "The receiver of webhook %s could not be reached",
			"See that it is up and that no rate limit holds these requests back, or raise timeout. If Terraform cannot reach it where Sursa does, set url to an address that it can."
	}
	return "The receiver of webhook %s does not take test events",
		"Check the address, and that the receiver answers 2xx to an event with \"test\": true. If a gateway stands before it, give its token in headers."
}
