package webhook

import (
	"net/url"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/lists"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// facts are what Sursa tells about a webhook. The data sources show just these.
type facts struct {
	ID          types.String `tfsdk:"id"`
	URL         types.String `tfsdk:"url"`
	Events      types.Set    `tfsdk:"events"`
	Description types.String `tfsdk:"description"`
	Payload     types.String `tfsdk:"payload"`
	Status      types.String `tfsdk:"status"`
	CreatedAt   types.String `tfsdk:"created_at"`
}

type model struct {
	facts
	StoreSecret      types.Bool   `tfsdk:"store_secret"`
	ResumeWhenPaused types.Bool   `tfsdk:"resume_when_paused"`
	AllowDuplicate   types.Bool   `tfsdk:"allow_duplicate"`
	Secret           types.String `tfsdk:"secret"`
}

type identity struct {
	ID types.String `tfsdk:"id"`
}

func factsOf(webhook sursa.Webhook) facts {
	events := lists.Map(webhook.EventSet(), func(name string) attr.Value { return types.StringValue(name) })
	return facts{
		ID:          types.StringValue(string(webhook.ID)),
		URL:         types.StringValue(webhook.URL),
		Events:      types.SetValueMust(types.StringType, events),
		Description: types.StringValue(webhook.Description),
		Payload:     types.StringValue(webhook.Payload),
		Status:      types.StringValue(webhook.Status),
		CreatedAt:   attribute.Time(webhook.CreatedAt),
	}
}

// adopted is the state of a webhook that was made elsewhere, with the schema's defaults.
func adopted(webhook sursa.Webhook) model {
	return model{
		facts:       factsOf(webhook),
		StoreSecret: types.BoolValue(true), ResumeWhenPaused: types.BoolValue(false), AllowDuplicate: types.BoolValue(false),
	}
}

func (f facts) id() sursa.ID { return sursa.ID(f.ID.ValueString()) }

// hostOf is all of a URL that diagnostics show. The rest may hold a token, and
// Terraform does not tell a provider that a value is sensitive.
func hostOf(webhookURL string) string {
	parsed, err := url.Parse(strings.TrimSpace(webhookURL))
	if err != nil {
		return "an invalid URL"
	}
	return parsed.Host
}

// name identifies a webhook in a diagnostic.
func (f facts) name() string {
	where := hostOf(f.URL.ValueString())
	if f.id() == "" {
		return "for " + where
	}
	return f.ID.ValueString() + " (" + where + ")"
}

func (f facts) settings() sursa.Settings {
	return sursa.Settings{
		URL:         strings.TrimSpace(f.URL.ValueString()),
		Description: f.Description.ValueString(),
		Events:      argument.KnownStrings(f.Events.Elements()),
		Payload:     argument.Keyword(f.Payload.ValueString()),
	}
}

// blamable lists the attributes that an error from Sursa may point at.
func (f facts) blamable() []string {
	if hasCredentials(f.URL.ValueString()) {
		return []string{"events", "description", "payload"}
	}
	return []string{"events", "description", "payload", "url"}
}

// keepSpelling takes over the values that differ only in spelling, so that they cause no diff.
func (f *facts) keepSpelling(prior facts) {
	keepIfSame(&f.URL, prior.URL, sursa.CanonicalURL)
	keepIfSame(&f.Payload, prior.Payload, argument.Keyword)
}

func keepIfSame(value *types.String, prior types.String, normalise func(string) string) {
	if !value.IsUnknown() && !value.Equal(prior) && normalise(value.ValueString()) == normalise(prior.ValueString()) {
		*value = prior
	}
}
