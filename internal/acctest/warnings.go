package acctest

import (
	"context"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/sursa/terraform-provider-sursa/internal/provider/plugin"
)

// warningLog keeps the provider's warnings, which terraform-plugin-testing does not show.
type warningLog struct {
	mu   sync.Mutex
	text strings.Builder
}

// Warnings returns those that the provider has given in [World.Run] since the last call.
// Whether the CLI prints a warning is for a [Project] to see.
func (w *World) Warnings() string {
	w.warnings.mu.Lock()
	defer w.warnings.mu.Unlock()
	defer w.warnings.text.Reset()
	return w.warnings.text.String()
}

func (l *warningLog) add(diags []*tfprotov6.Diagnostic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, d := range diags {
		if d.Severity == tfprotov6.DiagnosticSeverityWarning {
			l.text.WriteString(d.Summary + ": " + d.Detail + "\n")
		}
	}
}

func (l *warningLog) record(server tfprotov6.ProviderServer) tfprotov6.ProviderServer {
	return recordingServer{server.(plugin.Server), l}
}

// recordingServer relies on the framework, which reports everything as diagnostics and never as an error.
type recordingServer struct {
	plugin.Server
	log *warningLog
}

func (s recordingServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := s.Server.ReadResource(ctx, req)
	s.log.add(resp.Diagnostics)
	return resp, err
}

func (s recordingServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := s.Server.PlanResourceChange(ctx, req)
	s.log.add(resp.Diagnostics)
	return resp, err
}

func (s recordingServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := s.Server.ApplyResourceChange(ctx, req)
	s.log.add(resp.Diagnostics)
	return resp, err
}

func (s recordingServer) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp, err := s.Server.ImportResourceState(ctx, req)
	s.log.add(resp.Diagnostics)
	return resp, err
}

func (s recordingServer) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	resp, err := s.Server.ReadDataSource(ctx, req)
	s.log.add(resp.Diagnostics)
	return resp, err
}
