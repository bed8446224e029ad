// Package provider assembles the Terraform provider from its subjects, one package each.
package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/sursa/terraform-provider-sursa/internal/provider/delivery"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/provider/secret"
	"github.com/sursa/terraform-provider-sursa/internal/provider/signature"
	"github.com/sursa/terraform-provider-sursa/internal/provider/webhook"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

type sursaProvider struct {
	version    string
	clock      sursa.Clock
	connection *providerdata.Data
}

var (
	_ provider.ProviderWithActions            = (*sursaProvider)(nil)
	_ provider.ProviderWithEphemeralResources = (*sursaProvider)(nil)
	_ provider.ProviderWithFunctions          = (*sursaProvider)(nil)
	_ provider.ProviderWithListResources      = (*sursaProvider)(nil)
	_ provider.ProviderWithValidateConfig     = (*sursaProvider)(nil)
)

func (p *sursaProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "sursa", p.version
}

func (p *sursaProvider) Resources(context.Context) []func() resource.Resource {
	return connect(p, webhook.NewResource, secret.NewRotation, secret.NewRevocation)
}

func (p *sursaProvider) DataSources(context.Context) []func() datasource.DataSource {
	return connect(p, webhook.NewDataSource, webhook.NewListDataSource,
		delivery.NewDeliveries, delivery.NewEvents, delivery.NewEvent)
}

func (p *sursaProvider) ListResources(context.Context) []func() list.ListResource {
	return connect(p, webhook.NewListResource)
}

func (p *sursaProvider) Actions(context.Context) []func() action.Action {
	return connect(p, delivery.NewTest, delivery.NewResume, delivery.NewRedeliver)
}

func (*sursaProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{secret.NewEphemeral}
}

func (*sursaProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{signature.NewStandardSecret, signature.NewSign, signature.NewVerify}
}

func connect[T any](p *sursaProvider, constructors ...func(*providerdata.Data) T) []func() T {
	factories := make([]func() T, len(constructors))
	for i, construct := range constructors {
		instance := construct(p.connection)
		factories[i] = func() T { return instance }
	}
	return factories
}
