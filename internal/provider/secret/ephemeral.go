package secret

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
)

// ephemeralSecret is not a function, because Terraform prints a function's result in the plan.
// It opens on every plan and twice per apply, so it must never call Sursa.
type ephemeralSecret struct{}

// noEncryptedSecretYet is the encrypted_secret of an imported rotation. An import opens ephemeral resources too, so that must
// not be an error. Null is one: it means that age_recipients is missing, and the store would get no secret.
var noEncryptedSecretYet = types.StringValue("")

// NewEphemeral returns the sursa_webhook_secret ephemeral resource.
func NewEphemeral() ephemeral.EphemeralResource { return ephemeralSecret{} }

func (ephemeralSecret) Metadata(_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse) {
	resp.TypeName = "sursa_webhook_secret"
}

func (ephemeralSecret) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema.MarkdownDescription = "Decrypts a rotation's `encrypted_secret` for a write-only argument, so that the plaintext reaches neither plan nor state. " +
		"It calls nothing."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"encrypted_secret": schema.StringAttribute{
			MarkdownDescription: "The `encrypted_secret` of a `sursa_webhook_secret_rotation` that has `age_recipients`.",
			Required:            true,
		},
		"age_identity": schema.StringAttribute{
			MarkdownDescription: "An age private key, or the whole file from `age-keygen`. " +
				"Pass it in an `ephemeral` variable: one that is only `sensitive` is stored in the plan file.",
			Required:   true,
			Sensitive:  true,
			Validators: []validator.String{ageIdentities.Confidential()},
		},
		"secret": schema.StringAttribute{MarkdownDescription: "The signing secret. Null for a rotation that is imported, until an apply gives it one.", Computed: true, Sensitive: true},
	}
}

func (ephemeralSecret) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	var result struct {
		EncryptedSecret types.String `tfsdk:"encrypted_secret"`
		AgeIdentity     types.String `tfsdk:"age_identity"`
		Secret          types.String `tfsdk:"secret"`
	}
	resp.Diagnostics.Append(req.Config.Get(ctx, &result)...)
	if result.EncryptedSecret.Equal(noEncryptedSecretYet) {
		resp.Diagnostics.Append(resp.Result.Set(ctx, result)...)
		return
	}
	secret, err := unseal(result.EncryptedSecret.ValueString(), result.AgeIdentity.ValueString())
	if err != nil {
		resp.Diagnostics.AddError("Could not decrypt the webhook secret", diagnostic.Sentence(err.Error()))
		return
	}
	result.Secret = types.StringValue(secret)
	resp.Diagnostics.Append(resp.Result.Set(ctx, result)...)
}
