package plugin

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
)

// NewServer returns the provider, speaking protocol 6.
func NewServer(options provider.Options) tfprotov6.ProviderServer {
	framework := providerserver.NewProtocol6(provider.New(options))()
	return leasingServer{framework.(Server)}
}

// Server is all of the protocol that the provider speaks.
type Server interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// leasingServer saves memory in the calls that come once per resource. The framework keeps every
// call's context, loggers included, until the provider stops, so it gets only a lease on it.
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

func leased[Request, Response any](ctx context.Context, req Request, call func(context.Context, Request) (Response, error)) (Response, error) {
	l := &lease{}
	l.held.Store(&ctx)
	defer l.held.Store(&returned)
	return call(l, req)
}

// lease is a call's context while the call runs, and an empty, cancelled one afterwards.
type lease struct {
	held atomic.Pointer[context.Context]
}

var returned = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

func (l *lease) Deadline() (time.Time, bool) { return (*l.held.Load()).Deadline() }
func (l *lease) Done() <-chan struct{}       { return (*l.held.Load()).Done() }
func (l *lease) Err() error                  { return (*l.held.Load()).Err() }
func (l *lease) Value(key any) any           { return (*l.held.Load()).Value(key) }
