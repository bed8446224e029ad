package acceptance

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// secretStoreProvider stands in for the one AWS resource that the examples use.
type secretStoreProvider struct{ store *secretStore }

func (secretStoreProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "aws"
}

func (secretStoreProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {
}

func (secretStoreProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (secretStoreProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p secretStoreProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.store }}
}

// secretStore gives whatever is written to it to the receiver.
type secretStore struct {
	world  *world
	broken atomic.Bool
}

func (*secretStore) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "aws_secretsmanager_secret_version"
}

func (*secretStore) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"secret_id":                schema.StringAttribute{Required: true},
		"secret_string":            schema.StringAttribute{Optional: true, Sensitive: true},
		"secret_string_wo":         schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true},
		"secret_string_wo_version": schema.Int64Attribute{Optional: true},
	}
}

func (s *secretStore) put(ctx context.Context, config tfsdk.Config, plan tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	var given struct {
		ID        types.String `tfsdk:"secret_id"`
		Plain     types.String `tfsdk:"secret_string"`
		WriteOnly types.String `tfsdk:"secret_string_wo"`
		Version   types.Int64  `tfsdk:"secret_string_wo_version"`
	}
	diags.Append(config.Get(ctx, &given)...)
	if s.broken.Load() {
		diags.AddError("The secret store is down", "")
		return
	}
	s.world.Advance(0) // a real hand-over also takes longer than a request in flight
	s.world.receiver.hold(cmp.Or(given.Plain.ValueString(), given.WriteOnly.ValueString()))
	state.Raw = plan.Raw
}

func (s *secretStore) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	s.put(ctx, req.Config, req.Plan, &resp.State, &resp.Diagnostics)
}

func (s *secretStore) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	s.put(ctx, req.Config, req.Plan, &resp.State, &resp.Diagnostics)
}

func (*secretStore) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (*secretStore) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
