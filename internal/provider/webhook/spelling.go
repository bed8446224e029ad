package webhook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const serverSpelling providerdata.PrivateKey[spelling] = "server_spelling"

// spelling is how Sursa stores the values that it has respelled, while state keeps the user's own.
type spelling struct {
	Fields []sursa.Field  `json:"fields"`
	Stored sursa.Settings `json:"stored"`
}

// of returns the settings as Sursa holds them, if nobody else has changed them.
func (s spelling) of(settings sursa.Settings) sursa.Settings {
	return settings.With(s.Stored, s.Fields...)
}

// without forgets the spelling of fields whose value has changed.
func (s spelling) without(changed []sursa.Field) spelling {
	kept := slices.DeleteFunc(slices.Clone(s.Fields), func(field sursa.Field) bool { return slices.Contains(changed, field) })
	if len(kept) == 0 {
		return spelling{}
	}
	return spelling{Fields: kept, Stored: sursa.Settings{}.With(s.Stored, kept...)}
}

func (s spelling) with(stored sursa.Settings, respelled []sursa.Field) spelling {
	return spelling{Fields: slices.Concat(s.Fields, respelled), Stored: s.Stored.With(stored, respelled...)}.without(nil)
}

// describe quotes what Sursa holds, except for a URL, which may have a token in it.
func describe(stored sursa.Settings, fields []sursa.Field) string {
	return strings.Join(attribute.Map(fields, func(field sursa.Field) string {
		switch field {
		case sursa.FieldDescription:
			return fmt.Sprintf("description (it holds %.200q)", stored.Description)
		case sursa.FieldEvents:
			return fmt.Sprintf("events (it holds %q)", stored.EventSet())
		case sursa.FieldPayload:
			return fmt.Sprintf("payload (it holds %q)", stored.Payload)
		}
		return "url (it holds one at " + sursa.Host(stored.URL) + ")"
	}), " and ")
}

func warnOfRespelling(name string, stored sursa.Settings, respelled []sursa.Field, diags *diag.Diagnostics) {
	if len(respelled) > 0 {
		diags.AddWarning("Sursa stores a webhook's settings in its own spelling", fmt.Sprintf(
			"For webhook %s it changed the %s. Plans take that for what you wrote. "+
				"To check that it means the same, give that id to the sursa_webhook data source.", name, describe(stored, respelled)))
	}
}

func ignoredDetail(name string, stored sursa.Settings, ignored []sursa.Field) string {
	return fmt.Sprintf("Sursa answered with success, but webhook %s does not have the configured %s. "+
		"Deliveries follow what Sursa holds. Set that in the configuration, or ask Sursa why it takes no other value.", name, describe(stored, ignored))
}
