package acctest

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// secretStoreProvider stands in for the AWS resources that the examples use.
type secretStoreProvider struct{ store *SecretStore }

func (secretStoreProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "aws"
}

func (secretStoreProvider) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {
}

func (secretStoreProvider) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}

func (secretStoreProvider) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (p secretStoreProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return secretVersion{p.store} },
		func() resource.Resource { return secretName{} },
	}
}

// SecretStore gives whatever is written to it to the receiver.
type SecretStore struct {
	world  *World
	Broken atomic.Bool
	// LosesWrites makes it report a write as done that never reaches the receiver.
	LosesWrites atomic.Bool
}

type secretVersion struct{ *SecretStore }

func (secretVersion) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "aws_secretsmanager_secret_version"
}

func (secretVersion) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"secret_id":                schema.StringAttribute{Required: true},
		"secret_string":            schema.StringAttribute{Optional: true, Sensitive: true},
		"secret_string_wo":         schema.StringAttribute{Optional: true, Sensitive: true, WriteOnly: true},
		"secret_string_wo_version": schema.Int64Attribute{Optional: true},
	}
}

func (s secretVersion) put(ctx context.Context, config tfsdk.Config, plan tfsdk.Plan, state *tfsdk.State, diags *diag.Diagnostics) {
	var given struct {
		ID        types.String `tfsdk:"secret_id"`
		Plain     types.String `tfsdk:"secret_string"`
		WriteOnly types.String `tfsdk:"secret_string_wo"`
		Version   types.Int64  `tfsdk:"secret_string_wo_version"`
	}
	diags.Append(config.Get(ctx, &given)...)
	if s.Broken.Load() {
		diags.AddError("The secret store is down", "")
		return
	}
	s.world.Advance(0) // a real hand-over also takes longer than a request in flight
	if !s.LosesWrites.Load() {
		s.world.Receiver.Hold(cmp.Or(given.Plain.ValueString(), given.WriteOnly.ValueString()))
	}
	state.Raw = plan.Raw
}

func (s secretVersion) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	s.put(ctx, req.Config, req.Plan, &resp.State, &resp.Diagnostics)
}

func (s secretVersion) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	s.put(ctx, req.Config, req.Plan, &resp.State, &resp.Diagnostics)
}

func (secretVersion) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (secretVersion) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

// secretName is the secret that versions are written to.
type secretName struct{}

func (secretName) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "aws_secretsmanager_secret"
}

func (secretName) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{
		"name": schema.StringAttribute{Required: true},
		"id":   schema.StringAttribute{Computed: true},
	}
}

func (secretName) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "secret-id")...)
}

func (secretName) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (secretName) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (secretName) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
