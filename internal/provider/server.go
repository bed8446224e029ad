package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/sursa/terraform-provider-sursa/internal/provider/kit"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// NewServer returns the provider, speaking protocol 6.
func NewServer(version string, clock sursa.Clock) tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(&sursaProvider{version: version, clock: clock, connection: &kit.Connection{}})()
}
