// Package providerdata is what the provider hands to its resources, data sources and actions.
package providerdata

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Data lasts for one plan or apply.
type Data struct {
	inv       *inventory.Inventory // nil without an API key, or while the configuration is unknown
	isUnknown bool
	config    sursa.Config

	Plan PlanLedger
}

// New returns the data for a known configuration, which may lack the API key.
func New(config sursa.Config) *Data {
	if config.APIKey == "" {
		return &Data{}
	}
	return &Data{inv: inventory.New(config), config: config}
}

// Posting returns a configuration for posting to a receiver, with the provider's clock and network.
func (d *Data) Posting() receiver.Config {
	return receiver.Config{Timeout: receiver.AnswerTimeout, Clock: d.config.Clock, Network: d.config.Network}
}

// HoldsAPIKey tells whether a text has the provider's key in it.
func (d *Data) HoldsAPIKey(text string) bool { return sursa.HoldsAPIKey(text, d.config.APIKey) }

// Unknown returns the data for a configuration that is known only after apply.
func Unknown() *Data { return &Data{isUnknown: true} }

// OptionalInventory returns the inventory, or nil if there is none.
func (d *Data) OptionalInventory() *inventory.Inventory { return d.inv }

// Inventory returns the inventory, or nil after adding an error that says what is missing.
func (d *Data) Inventory(diags *diag.Diagnostics) *inventory.Inventory {
	if d.isUnknown {
		diags.AddError("The Sursa provider's configuration is not known yet",
			"Its endpoint or api_key depends on a value that is known only after apply, so Sursa cannot be asked now. "+
				"Apply what it depends on first, for example with -target.")
	} else if d.inv == nil {
		diags.AddError("Missing Sursa API key",
			"Set the SURSA_API_KEY environment variable, or api_key in the provider block. "+
				"The key needs the admin role and the webhooks:manage scope.")
	}
	return d.inv
}

// RefreshInventory is like Inventory, but an unknown configuration only warns, so that the plan
// which makes it known can go ahead on the state as it is.
func (d *Data) RefreshInventory(diags *diag.Diagnostics) *inventory.Inventory {
	if d.isUnknown {
		diags.AddWarning("Sursa resources were not refreshed",
			"The provider's endpoint or api_key is known only after apply, so this plan does not show changes made outside Terraform. "+
				"Plan again after applying it.")
		return nil
	}
	return d.Inventory(diags)
}

// from takes the framework's provider data, which is nil until the provider is configured.
func from(providerData any) *Data {
	data, isConfigured := providerData.(*Data)
	if !isConfigured {
		return Unknown()
	}
	return data
}

// ForResource is embedded by resources and list resources.
type ForResource struct{ Provider *Data }

// Configure takes the provider's data.
func (f *ForResource) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	f.Provider = from(req.ProviderData)
}

// ForAction is embedded by actions.
type ForAction struct{ Provider *Data }

// Configure takes the provider's data.
func (f *ForAction) Configure(_ context.Context, req action.ConfigureRequest, _ *action.ConfigureResponse) {
	f.Provider = from(req.ProviderData)
}

// ForWebhook names the webhook in every later log line, those of waits and retries too.
func ForWebhook(ctx context.Context, id sursa.ID) context.Context {
	return tflog.SetField(ctx, "webhook_id", string(id))
}
