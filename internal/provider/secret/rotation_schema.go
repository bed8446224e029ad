package secret

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/float64default"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (rotationResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "sursa_webhook_secret_rotation"
}

func (rotationResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "Owns a webhook's signing secret. Creating it rotates once; after that it rotates when a trigger changes, " +
		"when its schedule is due, or when the secret was rotated elsewhere. Use one per webhook. Destroying it calls nothing."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"webhook_id": replacingArgument("The webhook's id. A change replaces this resource.", argument.ID),
		"triggers": schema.MapAttribute{
			MarkdownDescription: "Any values. A change rotates.",
			ElementType:         types.StringType,
			Optional:            true,
		},
		"rotate_after": schema.StringAttribute{
			MarkdownDescription: "How old the secret may get, such as `90d` or `720h`. The first apply after that rotates.",
			Optional:            true,
			Validators:          argument.Duration.Validators(),
		},
		"overlap_hours": schema.Float64Attribute{
			MarkdownDescription: "How long the previous secret stays valid after a rotation, from 0 to 168. Defaults to 24. " +
				"A change never rotates and applies from the next rotation, except that **a change to 0 revokes** the previous secret now.",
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
			MarkdownDescription: "A number for `*_wo_version` arguments. It grows with every rotation, also across replacement, so it does not start at 1.",
			Computed:            true,
		},
		"rotated_at":                 output("When this resource last rotated, in RFC 3339."),
		"next_rotation_at":           output("When the schedule is due. Null without `rotate_after`."),
		"previous_secret_expires_at": output("When the overlap ends. Null if none is open."),
		"status":                     output("`current`, `due` (the schedule has passed) or `superseded` (rotated elsewhere). The last two plan a rotation."),
	}
}

func replacingArgument(description string, check validator.String) schema.StringAttribute {
	return schema.StringAttribute{
		MarkdownDescription: description,
		Required:            true,
		Validators:          []validator.String{check},
		PlanModifiers:       []planmodifier.String{stringplanmodifier.RequiresReplace()},
	}
}

func output(description string) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Computed: true}
}
