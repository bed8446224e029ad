package secret

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func (*confirmationResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "sursa_webhook_secret_confirmation"
}

func (*confirmationResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "Asks the receiver whether it holds a secret, by posting test events that are signed with that secret alone. " +
		"Until it does, every apply fails here, and nothing that depends on this resource runs. " +
		"Only an apply posts. It never rotates or revokes, and destroying it calls nothing."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"webhook_id": schema.StringAttribute{
			MarkdownDescription: "The id of the webhook whose receiver is asked. A change confirms again.",
			Required:            true,
			Validators:          argument.ID.Validators(),
		},
		"secret": schema.StringAttribute{
			MarkdownDescription: "The secret that the receiver must hold. A change confirms again. Give either this or `secret_wo`.",
			Optional:            true,
			Sensitive:           true,
			Validators:          []validator.String{realSecret.Confidential()},
		},
		"secret_wo": schema.StringAttribute{
			MarkdownDescription: "The same, kept out of plan and state. It needs `secret_wo_version`.",
			Optional:            true,
			Sensitive:           true,
			WriteOnly:           true,
			Validators:          []validator.String{realSecret.Confidential()},
		},
		"secret_wo_version": schema.Int64Attribute{
			MarkdownDescription: "The rotation's `version`. A change confirms `secret_wo` again.",
			Optional:            true,
		},
		"url": schema.StringAttribute{
			MarkdownDescription: "Where to post, if not to the webhook's URL: an inner address, say. `http` is allowed only for loopback. " +
				"A change confirms again. Like a webhook's own URL it is kept in state, so put a token in `headers` where you can.",
			Optional:   true,
			Sensitive:  true,
			Validators: []validator.String{receiverURL.Confidential()},
		},
		"headers": schema.MapAttribute{
			MarkdownDescription: "Extra headers by name, such as a gateway's token. They are kept out of plan and state, and a change posts nothing.",
			ElementType:         types.StringType,
			Optional:            true,
			Sensitive:           true,
			WriteOnly:           true,
		},
		"timeout": schema.StringAttribute{
			MarkdownDescription: "How long to wait for the receiver to pick the secret up. Defaults to `2m`.",
			Optional:            true,
			Validators:          argument.Duration.Validators(),
		},
		"confirmed_at": output("When the receiver was last found to hold the secret, in RFC 3339."),
	}
}

type confirmationModel struct {
	WebhookID       types.String `tfsdk:"webhook_id"`
	Secret          types.String `tfsdk:"secret"`
	WriteOnlySecret types.String `tfsdk:"secret_wo"` // null everywhere but in the configuration
	SecretVersion   types.Int64  `tfsdk:"secret_wo_version"`
	URL             types.String `tfsdk:"url"`
	Headers         types.Map    `tfsdk:"headers"` // the same
	Timeout         types.String `tfsdk:"timeout"`
	ConfirmedAt     types.String `tfsdk:"confirmed_at"`
}

// asksTheSameAs tells whether the answer to the other's question is the answer to this one's too.
func (m confirmationModel) asksTheSameAs(other confirmationModel) bool {
	return m.WebhookID.Equal(other.WebhookID) &&
		m.Secret.Equal(other.Secret) &&
		m.SecretVersion.Equal(other.SecretVersion) &&
		m.URL.Equal(other.URL)
}

var realSecret argument.Parser[string] = verify.RealSecret

var receiverURL argument.Parser[*url.URL] = func(text string) (*url.URL, error) {
	target, err := receiver.ParseTarget(text)
	if err == nil && target.Scheme == "http" && !sursa.IsLoopback(target) {
		return nil, errors.New("it must use https: http is allowed only for loopback")
	}
	return target, err
}

// ValidateConfig points at no attribute, because Terraform would print its line, and that may hold a credential.
// An unknown value is judged when Terraform validates again, before it applies.
func (*confirmationResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	var config confirmationModel
	diags := &resp.Diagnostics
	diags.Append(req.Config.Get(ctx, &config)...)
	if diags.HasError() {
		return
	}
	config.headers(diags)

	plain := config.Secret
	writeOnly := config.WriteOnlySecret
	version := config.SecretVersion
	switch {
	case isGiven(plain) && isGiven(writeOnly):
		diags.AddError("Two secrets to confirm", "Give either secret or secret_wo, not both.")
	case plain.IsNull() && writeOnly.IsNull():
		diags.AddError("No secret to confirm", "Give secret, or secret_wo with secret_wo_version. "+
			"The secret of a rotation that has age_recipients is null: open its encrypted_secret with the sursa_webhook_secret ephemeral resource.")
	case isGiven(writeOnly) && version.IsNull():
		diags.AddError("Missing secret_wo_version", "Terraform cannot see that secret_wo has changed. Set secret_wo_version to the rotation's version.")
	case writeOnly.IsNull() && isGiven(version):
		diags.AddError("Unexpected secret_wo_version", "It goes with secret_wo. A change to secret confirms again by itself.")
	}
}

func isGiven(value attr.Value) bool { return !value.IsNull() && !value.IsUnknown() }

// headers leaves out those whose value is null, or is not known yet.
func (m confirmationModel) headers(diags *diag.Diagnostics) []receiver.Header {
	var headers []receiver.Header
	for name, element := range m.Headers.Elements() {
		value := element.(types.String).ValueString()
		if !isGiven(element) {
			value = "-" // so that the name is checked already
		}
		header, err := receiver.NewHeader(name, value)
		isRepeated := slices.ContainsFunc(headers, func(other receiver.Header) bool { return other.Name == header.Name })
		switch {
		case err != nil:
			diags.AddError("Invalid headers", diagnostic.Sentence(err.Error()))
		case isRepeated:
			diags.AddError("Invalid headers", header.Name+" is given twice, since letter case does not count in a header's name.")
		case isGiven(element):
			headers = append(headers, header)
		}
	}
	return headers
}
