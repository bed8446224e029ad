// Package provider assembles the Terraform provider from its subjects, one package each.
package provider

import (
	"context"
	"net/http"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/sursa/terraform-provider-sursa/internal/provider/delivery"
	"github.com/sursa/terraform-provider-sursa/internal/provider/secret"
	"github.com/sursa/terraform-provider-sursa/internal/provider/signature"
	"github.com/sursa/terraform-provider-sursa/internal/provider/webhook"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// Options are what the provider takes from its surroundings.
type Options struct {
	Version   string
	Clock     transport.Clock
	Transport http.RoundTripper // the network if nil
}

type sursaProvider struct{ Options }

// New returns the provider.
func New(options Options) provider.Provider { return &sursaProvider{options} }

var (
	_ provider.ProviderWithActions            = (*sursaProvider)(nil)
	_ provider.ProviderWithEphemeralResources = (*sursaProvider)(nil)
	_ provider.ProviderWithFunctions          = (*sursaProvider)(nil)
	_ provider.ProviderWithListResources      = (*sursaProvider)(nil)
	_ provider.ProviderWithValidateConfig     = (*sursaProvider)(nil)
)

func (p *sursaProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "sursa"
	resp.Version = p.Version
}

func (*sursaProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{webhook.NewResource, secret.NewRotation, secret.NewConfirmation, secret.NewRevocation}
}

func (*sursaProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		webhook.NewDataSource, webhook.NewListDataSource,
		delivery.NewDeliveries, delivery.NewEvents, delivery.NewEvent, delivery.NewHealth,
	}
}

func (*sursaProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{webhook.NewListResource}
}

func (*sursaProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{delivery.NewTest, delivery.NewResume, delivery.NewRedeliver, delivery.NewRecover}
}

func (*sursaProvider) EphemeralResources(context.Context) []func() ephemeral.EphemeralResource {
	return []func() ephemeral.EphemeralResource{secret.NewEphemeral}
}

func (*sursaProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{signature.NewStandardSecret, signature.NewSign, signature.NewVerify, signature.NewVerifyBase64}
}
