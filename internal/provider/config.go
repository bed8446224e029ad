package provider

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	defaultMaxRetries     = 5
	defaultRequestTimeout = 30 * time.Second
)

type config struct {
	APIKey         types.String  `tfsdk:"api_key"`
	Endpoint       types.String  `tfsdk:"endpoint"`
	MaxRetries     types.Float64 `tfsdk:"max_retries"`
	RequestTimeout types.String  `tfsdk:"request_timeout"`
}

func (*sursaProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages the webhooks of Sursa, a hosted knowledge base, and their signing secrets.",
		Attributes: map[string]schema.Attribute{
			"api_key": schema.StringAttribute{
				MarkdownDescription: "An API key with the `admin` role and the `webhooks:manage` scope. Defaults to `SURSA_API_KEY`.",
				Optional:            true,
				Sensitive:           true,
			},
			"endpoint": schema.StringAttribute{
				MarkdownDescription: "The API's base URL. Defaults to `SURSA_ENDPOINT`, or else `" + sursa.DefaultEndpoint + "`. " +
					"A trailing `/` or `/v1` makes no difference. `http` is allowed only for loopback.",
				Optional: true,
			},
			"max_retries": schema.Float64Attribute{
				MarkdownDescription: "How often a call is repeated after a network error, a 408 or a 5xx, from 0 to 100. Defaults to 5. " +
					"Waiting out a rate limit does not count; each call may spend 5 minutes on that.",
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
	readSetting(sursa.ParseEndpoint, "endpoint", given.Endpoint, "", &resp.Diagnostics)
}

func (p *sursaProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	var given config
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &given)...)
	// Falling back on a default here could send a key to the wrong place.
	if given.Endpoint.IsUnknown() || given.APIKey.IsUnknown() {
		p.connection.Configure(nil, true)
		return
	}
	settings := sursa.Config{
		Endpoint:   cmp.Or(readSetting(sursa.ParseEndpoint, "endpoint", given.Endpoint, "SURSA_ENDPOINT", diags), sursa.DefaultEndpoint),
		APIKey:     readSetting(sursa.ParseAPIKey, "api_key", given.APIKey, "SURSA_API_KEY", diags),
		UserAgent:  fmt.Sprintf("terraform-provider-sursa/%s Terraform/%s", p.version, req.TerraformVersion),
		MaxRetries: defaultMaxRetries,
		Timeout:    cmp.Or(argument.Duration.Read("request_timeout", given.RequestTimeout, diags), defaultRequestTimeout),
		Clock:      p.clock,
	}
	if !given.MaxRetries.IsNull() && !given.MaxRetries.IsUnknown() {
		settings.MaxRetries = int(given.MaxRetries.ValueFloat64())
	}
	if diags.HasError() || settings.APIKey == "" {
		p.connection.Configure(nil, false)
		return
	}
	p.connection.Configure(sursa.New(settings), false)
}

// readSetting reads an argument, or else its environment variable. Blank means unset. The error
// points at no attribute, because Terraform would print that line with the credential in it.
func readSetting(parse argument.Parser[string], name string, value types.String, variable string, diags *diag.Diagnostics) string {
	text := strings.TrimSpace(value.ValueString())
	if text == "" {
		name, text = variable, strings.TrimSpace(os.Getenv(variable))
	}
	if text == "" {
		return ""
	}
	parsed, err := parse(text)
	if err != nil {
		diags.AddError("Invalid "+name, diagnostic.Sentence(err.Error()))
	}
	return parsed
}
