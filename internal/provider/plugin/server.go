package plugin

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
	"github.com/sursa/terraform-provider-sursa/internal/provider/unchanged"
)

// Server is all of the protocol that the provider speaks.
type Server interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// NewServer returns the provider, speaking protocol 6.
func NewServer(options provider.Options) tfprotov6.ProviderServer {
	shortcut := &unchanged.Shortcut{}
	framework := providerserver.NewProtocol6(provider.New(options, shortcut))()
	return economicalServer{Server: framework.(Server), shortcut: shortcut}
}

// economicalServer saves time and memory in the calls that come once per resource.
type economicalServer struct {
	Server
	shortcut *unchanged.Shortcut
}

func (s economicalServer) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return leased(ctx, req, s.Server.ValidateResourceConfig)
}

func (s economicalServer) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	if resp := s.shortcut.Upgrade(req); resp != nil {
		return resp, nil
	}
	return leased(ctx, req, s.Server.UpgradeResourceState)
}

func (s economicalServer) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return leased(ctx, req, s.Server.ImportResourceState)
}

func (s economicalServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	if resp := s.shortcut.Read(ctx, req); resp != nil {
		return resp, nil
	}
	return leased(ctx, req, s.Server.ReadResource)
}

func (s economicalServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	if resp := s.shortcut.Plan(ctx, req); resp != nil {
		return resp, nil
	}
	return leased(ctx, req, s.Server.PlanResourceChange)
}

func (s economicalServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return leased(ctx, req, s.Server.ApplyResourceChange)
}
