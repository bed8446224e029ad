package secret

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64default"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (*rotationResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "sursa_webhook_secret_rotation"
	resp.ResourceBehavior.MutableIdentity = true // webhook_id changes in place
}

func (*rotationResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"webhook_id": identityschema.StringAttribute{Description: "The webhook's id.", RequiredForImport: true},
	}
}

func (*rotationResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "Owns a webhook's signing secret. Creating it rotates once; after that it rotates when a trigger changes, " +
		"when its schedule is due, or when the secret was rotated elsewhere. Use one per webhook. Import it to keep a secret that you hold. Destroying it changes nothing at Sursa."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"webhook_id": schema.StringAttribute{
			MarkdownDescription: "The webhook's id. A change rotates the secret of the webhook that it then names.",
			Required:            true,
			Validators:          argument.ID.Validators(),
		},
		"triggers": schema.MapAttribute{
			MarkdownDescription: "Any values. A change rotates. A null value counts as none.",
			ElementType:         types.StringType,
			Optional:            true,
		},
		"rotate_after": schema.StringAttribute{
			MarkdownDescription: "How old the secret may get, such as `90d` or `720h`. The first apply after that rotates. " +
				"It becomes due up to an hour early, so that a weekly job never misses a weekly rotation by minutes.",
			Optional:   true,
			Validators: argument.Duration.Validators(),
		},
		"overlap_hours": schema.Float64Attribute{
			MarkdownDescription: "How long the previous secret stays valid after a rotation, from 0 to 168. Defaults to 24. " +
				"A change never rotates and applies from the next rotation, except that **a change to 0 revokes** the previous secret now. Change it back afterwards, or the next rotation has no overlap.",
			Optional:   true,
			Computed:   true,
			Default:    float64default.StaticFloat64(sursa.DefaultOverlapHours),
			Validators: argument.WholeNumber(0, sursa.MaxOverlapHours),
		},
		"age_recipients": schema.SetAttribute{
			MarkdownDescription: "age public keys (`age1…`). With them the secret is stored only as `encrypted_secret`, " +
				"and `secret` and `previous_secret` stay null. A change rotates.",
			ElementType: types.StringType,
			Optional:    true,
			Validators:  []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(), recipientsValidator{}},
		},
		"existing_secret_wo": schema.StringAttribute{
			MarkdownDescription: "The secret that receivers already hold. The first apply after an import stores it instead of rotating. " +
				"No call can check it, so it is taken on trust. Until this resource rotates, another value replaces it; after that it is ignored.",
			Optional:   true,
			Sensitive:  true,
			WriteOnly:  true,
			Validators: []validator.String{issuedSecret.Confidential()},
		},
		"secret": schema.StringAttribute{
			MarkdownDescription: "The current secret. It is all that a receiver needs: during the overlap, deliveries carry both signatures.",
			Computed:            true,
			Sensitive:           true,
		},
		"previous_secret": schema.StringAttribute{
			MarkdownDescription: "The secret before the last rotation. Null if this resource never held it, and once it has expired or been revoked.",
			Computed:            true,
			Sensitive:           true,
		},
		"encrypted_secret": output("The current secret, encrypted to `age_recipients` and ASCII-armoured. " +
			"The `sursa_webhook_secret` ephemeral resource opens it, and so does `age --decrypt`."),
		"version": schema.Int64Attribute{
			MarkdownDescription: "A number for `*_wo_version` arguments. It grows with every rotation, also across replacement, so it does not start at 1. " +
				"It fits a signed 32-bit integer, unless version 0.1.0 created the resource.",
			Computed: true,
		},
		"expected_secret_issued_at": output("When the secret was issued that this resource first replaced, as the plan saw it. " +
			"If someone rotates before a saved plan is applied, this differs, and the apply stops: plan again. Null for a new or imported webhook."),
		"cuts_overlap_short": schema.BoolAttribute{
			MarkdownDescription: "Whether this resource's first rotation may have ended a secret at once. A plan that does not know `webhook_id` yet says `false`. " +
				"If the id then names a webhook with an open overlap, or an existing one while `overlap_hours` is 0, the apply stops: plan again. Null after an import.",
			Computed: true,
		},
		"rotated_at":                 output("When the secret was issued, in RFC 3339."),
		"next_rotation_at":           output("When `rotate_after` has passed. Null without `rotate_after`."),
		"previous_secret_expires_at": output("When the overlap ends. Null if none is open."),
		"status":                     output("`current`, `due` (by the schedule), `superseded` (rotated elsewhere) or `imported` (no secret yet). All but the first plan a change."),
	}
}

func output(description string) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Computed: true}
}
