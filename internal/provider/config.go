package provider

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

type config struct {
	APIKey         types.String  `tfsdk:"api_key"`
	Endpoint       types.String  `tfsdk:"endpoint"`
	MaxRetries     types.Float64 `tfsdk:"max_retries"`
	RequestTimeout types.String  `tfsdk:"request_timeout"`
}

func (c config) isUnknown() bool { return c.Endpoint.IsUnknown() || c.APIKey.IsUnknown() }

func (*sursaProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages the webhooks of Sursa, a hosted knowledge base, and their signing secrets.",
		Attributes: map[string]schema.Attribute{
			"api_key": schema.StringAttribute{
				MarkdownDescription: "An API key with the `admin` role and the `webhooks:manage` scope. If null, `SURSA_API_KEY`. An empty string is an error.",
				Optional:            true,
				Sensitive:           true,
			},
			"endpoint": schema.StringAttribute{
				MarkdownDescription: "The API's base URL. If null, `SURSA_ENDPOINT`, or else `" + sursa.DefaultEndpoint + "`. An empty string is an error. " +
					"A trailing `/` or `/v1` makes no difference. `http` is allowed only for loopback.",
				Optional: true,
			},
			"max_retries": schema.Float64Attribute{
				MarkdownDescription: "How often a call is repeated after a network error, a 408 or a 5xx, from 0 to 100. Defaults to 5. " +
					"Waiting for its turn under a rate limit does not count. A call gives that up only if Sursa lets nothing through for 5 minutes.",
				Optional:   true,
				Validators: argument.WholeNumber(0, 100),
			},
			"request_timeout": schema.StringAttribute{
				MarkdownDescription: "How long one attempt may take. Defaults to `30s`.",
				Optional:            true,
				Validators:          argument.Duration.Validators(),
			},
		},
	}
}

func (*sursaProvider) ValidateConfig(ctx context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	var given config
	resp.Diagnostics.Append(req.Config.Get(ctx, &given)...)
	if strings.TrimSpace(given.Endpoint.ValueString()) != "" {
		endpointSetting.read(given.Endpoint, &resp.Diagnostics)
	}
}

func (p *sursaProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var given config
	resp.Diagnostics.Append(req.Config.Get(ctx, &given)...)
	data := p.newData(given, req.TerraformVersion, &resp.Diagnostics)
	if given.isUnknown() && req.ClientCapabilities.DeferralAllowed {
		resp.Deferred = &provider.Deferred{Reason: provider.DeferredReasonProviderConfigUnknown}
	}
	resp.ResourceData = data
	resp.DataSourceData = data
	resp.ListResourceData = data
	resp.ActionData = data
}

func (p *sursaProvider) newData(given config, terraformVersion string, diags *diag.Diagnostics) *providerdata.Data {
	// Falling back on a default here could send a key to the wrong place.
	if given.isUnknown() {
		return providerdata.Unknown()
	}
	settings := sursa.Config{
		Endpoint:  cmp.Or(endpointSetting.read(given.Endpoint, diags), sursa.DefaultEndpoint),
		APIKey:    apiKeySetting.read(given.APIKey, diags),
		UserAgent: fmt.Sprintf("terraform-provider-sursa/%s Terraform/%s", p.Version, terraformVersion),
		Config:    transport.Config{MaxRetries: sursa.DefaultMaxRetries, Clock: p.Clock, Network: p.Transport},
	}
	settings.Timeout = cmp.Or(argument.Duration.Read("request_timeout", given.RequestTimeout, diags), sursa.DefaultTimeout)
	if !given.MaxRetries.IsNull() && !given.MaxRetries.IsUnknown() {
		settings.MaxRetries = int(given.MaxRetries.ValueFloat64())
	}
	if diags.HasError() {
		return providerdata.New(sursa.Config{})
	}
	return providerdata.New(settings)
}

// setting is an argument that defaults to an environment variable.
type setting struct {
	name, variable string
	parse          func(string) (string, error)
}

var (
	endpointSetting = setting{"endpoint", "SURSA_ENDPOINT", sursa.ParseEndpoint}
	apiKeySetting   = setting{"api_key", "SURSA_API_KEY", sursa.ParseAPIKey}
)

// read returns "" if neither is set. Its errors point at no attribute, because Terraform
// would print that line with the credential in it.
func (s setting) read(value types.String, diags *diag.Diagnostics) string {
	source := s.name
	text := value.ValueString()
	if value.IsNull() {
		source = s.variable
		text = os.Getenv(s.variable)
	}
	if strings.TrimSpace(text) == "" {
		if !value.IsNull() {
			diags.AddError("Empty "+s.name, fmt.Sprintf("%s is an empty string, as an unset CI secret gives. "+
				"Falling back on %s could reach another organisation. If you want that, set %[1]s to null.", s.name, s.variable))
		}
		return ""
	}
	parsed, err := s.parse(text)
	if err != nil {
		diags.AddError("Invalid "+source, diagnostic.Sentence(err.Error()))
	}
	return parsed
}
