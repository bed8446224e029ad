// Package providerdata is what the provider hands to its resources.
package providerdata

import (
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Data gives resources the client, once the provider's configuration allows one.
type Data struct {
	client  atomic.Pointer[sursa.Client]
	unknown atomic.Bool
}

// Configure sets the client. It is nil without an API key, or while the configuration is unknown.
func (c *Data) Configure(client *sursa.Client, unknown bool) {
	c.client.Store(client)
	c.unknown.Store(unknown)
}

// Client returns the client, or nil after adding an error that says what is missing.
func (c *Data) Client(diags *diag.Diagnostics) *sursa.Client {
	client := c.client.Load()
	switch {
	case client != nil:
	case c.unknown.Load():
		diags.AddError("The Sursa provider's configuration is not known yet",
			"Its endpoint or api_key depends on a value that is known only after apply, so Sursa cannot be asked now. "+
				"Apply what it depends on first, for example with -target.")
	default:
		diags.AddError("Missing Sursa API key",
			"Set the SURSA_API_KEY environment variable, or api_key in the provider block. "+
				"The key needs the admin role and the webhooks:manage scope.")
	}
	return client
}

// RefreshClient is like Client, but an unknown configuration only warns, so that the plan
// which makes it known can go ahead on the state as it is.
func (c *Data) RefreshClient(diags *diag.Diagnostics) *sursa.Client {
	if c.unknown.Load() {
		diags.AddWarning("Sursa resources were not refreshed",
			"The provider's endpoint or api_key is known only after apply, so this plan does not show changes made outside Terraform.")
		return nil
	}
	return c.Client(diags)
}
