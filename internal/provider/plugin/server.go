package plugin

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
)

// Server is all of the protocol that the provider speaks.
type Server interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// NewServer returns the provider, speaking protocol 6.
func NewServer(options provider.Options) tfprotov6.ProviderServer {
	framework := providerserver.NewProtocol6(provider.New(options))()
	if areLogsWanted() {
		return framework
	}
	return leasingServer{framework.(Server)}
}

// leasingServer hands every call to the framework. Those that come once per resource get a [leased] context.
type leasingServer struct{ Server }

func (s leasingServer) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return leased(ctx, req, s.Server.ValidateResourceConfig)
}

func (s leasingServer) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return leased(ctx, req, s.Server.UpgradeResourceState)
}

func (s leasingServer) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return leased(ctx, req, s.Server.ImportResourceState)
}

func (s leasingServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return leased(ctx, req, s.Server.ReadResource)
}

func (s leasingServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return leased(ctx, req, s.Server.PlanResourceChange)
}

func (s leasingServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return leased(ctx, req, s.Server.ApplyResourceChange)
}
