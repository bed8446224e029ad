package webhook

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// reportedModel is what Sursa tells about a webhook.
type reportedModel struct {
	ID          types.String `tfsdk:"id"`
	URL         types.String `tfsdk:"url"`
	Events      types.Set    `tfsdk:"events"`
	Description types.String `tfsdk:"description"`
	Payload     types.String `tfsdk:"payload"`
	Status      types.String `tfsdk:"status"`
	CreatedAt   types.String `tfsdk:"created_at"`
}

type resourceModel struct {
	reportedModel
	StoreSecret      types.Bool   `tfsdk:"store_secret"`
	ResumeWhenPaused types.Bool   `tfsdk:"resume_when_paused"`
	AllowDuplicate   types.Bool   `tfsdk:"allow_duplicate"`
	Secret           types.String `tfsdk:"secret"`
}

type identityModel struct {
	ID types.String `tfsdk:"id"`
}

func newReportedModel(webhook sursa.Webhook) reportedModel {
	model := reportedModel{
		ID:        types.StringValue(string(webhook.ID)),
		Status:    types.StringValue(string(webhook.Status)),
		CreatedAt: attribute.Time(webhook.CreatedAt),
	}
	model.set(webhook.Settings, sursa.FieldURL, sursa.FieldEvents, sursa.FieldDescription, sursa.FieldPayload)
	return model
}

// newImportedModel is the state of a webhook that was made elsewhere, with the schema's defaults.
func newImportedModel(webhook sursa.Webhook) resourceModel {
	return resourceModel{
		reportedModel:    newReportedModel(webhook),
		StoreSecret:      types.BoolValue(true),
		ResumeWhenPaused: types.BoolValue(false),
		AllowDuplicate:   types.BoolValue(false),
	}
}

func (m reportedModel) id() sursa.ID { return sursa.ID(m.ID.ValueString()) }

// name identifies a webhook in a diagnostic.
func (m reportedModel) name() string {
	host := sursa.Host(m.URL.ValueString())
	if m.id() == "" {
		return "for " + host
	}
	return m.ID.ValueString() + " (" + host + ")"
}

func (m reportedModel) settings() sursa.Settings {
	return sursa.Settings{
		URL:         strings.TrimSpace(m.URL.ValueString()),
		Description: m.Description.ValueString(),
		Events:      argument.KnownStrings(m.Events.Elements()),
		Payload:     argument.Keyword(m.Payload.ValueString()),
	}
}

// webhook is what state holds, in Sursa's terms.
func (m reportedModel) webhook() sursa.Webhook {
	return sursa.Webhook{ID: m.id(), Settings: m.settings(), Status: sursa.Status(m.Status.ValueString()), CreatedAt: argument.Time.Value(m.CreatedAt)}
}

// set takes over some of the settings.
func (m *reportedModel) set(settings sursa.Settings, fields ...sursa.Field) {
	for _, field := range fields {
		switch field {
		case sursa.FieldURL:
			m.URL = types.StringValue(settings.URL)
		case sursa.FieldDescription:
			m.Description = types.StringValue(settings.Description)
		case sursa.FieldPayload:
			m.Payload = types.StringValue(settings.Payload)
		case sursa.FieldEvents:
			events := attribute.Map(settings.EventSet(), func(name string) attr.Value { return types.StringValue(name) })
			m.Events = types.SetValueMust(types.StringType, events)
		}
	}
}

// keepSpelling takes over the values that differ only in spelling, so that they cause no diff.
func (m *reportedModel) keepSpelling(prior reportedModel) {
	differences := m.settings().Differences(prior.settings())
	if !m.URL.IsUnknown() && !slices.Contains(differences, sursa.FieldURL) {
		m.URL = prior.URL
	}
	if !m.Payload.IsUnknown() && !slices.Contains(differences, sursa.FieldPayload) {
		m.Payload = prior.Payload
	}
}

// savedWebhook completes what private state knows of the webhook with what the attributes hold.
func (m reportedModel) savedWebhook(recorded inventory.SavedWebhook) inventory.SavedWebhook {
	recorded.ID = m.id()
	recorded.CreatedAt = argument.Time.Value(m.CreatedAt)
	return recorded
}

// recordOwner saves what the attributes lack.
func recordOwner(ctx context.Context, state providerdata.PrivateState, saved inventory.SavedWebhook, diags *diag.Diagnostics) {
	providerdata.SavedWebhook.Set(ctx, state, inventory.SavedWebhook{Owner: saved.Owner, WrittenAt: saved.WrittenAt}, diags)
}
