package unchanged

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/sursa/terraform-provider-sursa/internal/provider/lists"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
)

// Shortcut answers the calls that it can, and returns nil for those that the framework has to. The zero value answers none.
type Shortcut struct {
	kinds atomic.Pointer[map[string]kind]
}

// Configure takes on those of the provider's resources that implement [Resource].
func (s *Shortcut) Configure(ctx context.Context, resources []func() resource.Resource, data *providerdata.Data) {
	kinds := map[string]kind{}
	for _, construct := range resources {
		able, ok := construct().(Resource)
		if !ok {
			continue
		}
		var metadata resource.MetadataResponse
		able.Metadata(ctx, resource.MetadataRequest{}, &metadata)
		able.Configure(ctx, resource.ConfigureRequest{ProviderData: data}, &resource.ConfigureResponse{})
		kinds[metadata.TypeName] = newKind(ctx, able)
	}
	s.kinds.Store(&kinds)
}

func (s *Shortcut) kind(typeName string) (kind, bool) {
	kinds := s.kinds.Load()
	if kinds == nil {
		return kind{}, false
	}
	k, found := (*kinds)[typeName]
	return k, found
}

// Upgrade answers for state in the present schema.
func (s *Shortcut) Upgrade(req *tfprotov6.UpgradeResourceStateRequest) *tfprotov6.UpgradeResourceStateResponse {
	k, found := s.kind(req.TypeName)
	if !found || req.Version != k.schema.Version || req.RawState == nil {
		return nil
	}
	state, err := req.RawState.Unmarshal(k.object)
	if err != nil {
		return nil
	}
	encoded, err := tfprotov6.NewDynamicValue(k.object, state)
	if err != nil {
		return nil
	}
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: &encoded}
}

// Read answers a refresh that changes nothing.
func (s *Shortcut) Read(ctx context.Context, req *tfprotov6.ReadResourceRequest) *tfprotov6.ReadResourceResponse {
	k, found := s.kind(req.TypeName)
	if !found {
		return nil
	}
	var diags diag.Diagnostics
	saved, ok := k.saved(req.CurrentState, req.Private)
	if !ok || !k.RefreshChangesNothing(ctx, saved, &diags) || saved.Private.wouldDiffer || diags.HasError() {
		return nil
	}
	identity := req.CurrentIdentity
	if identity == nil { // as in state that an older CLI wrote
		identity = k.identityOf(saved)
	}
	return &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, NewIdentity: identity, Private: req.Private, Diagnostics: warnings(diags)}
}

// Plan answers a plan that changes nothing.
func (s *Shortcut) Plan(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) *tfprotov6.PlanResourceChangeResponse {
	k, found := s.kind(req.TypeName)
	if !found {
		return nil
	}
	saved, ok := k.saved(req.PriorState, req.PriorPrivate)
	if !ok || !k.isConfiguredAsSaved(k.decode(req.Config), saved.values) {
		return nil
	}
	var diags diag.Diagnostics
	if !k.PlanChangesNothing(ctx, saved, &diags) || diags.HasError() {
		return nil
	}
	return &tfprotov6.PlanResourceChangeResponse{
		PlannedState: req.PriorState, PlannedIdentity: req.PriorIdentity, PlannedPrivate: req.PriorPrivate, Diagnostics: warnings(diags),
	}
}

func warnings(diags diag.Diagnostics) []*tfprotov6.Diagnostic {
	return lists.Map(diags, func(d diag.Diagnostic) *tfprotov6.Diagnostic {
		return &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityWarning, Summary: d.Summary(), Detail: d.Detail()}
	})
}
