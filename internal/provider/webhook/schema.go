package webhook

import (
	"context"
	"fmt"
	"strings"
	"unicode"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	typeName = "sursa_webhook"

	statusDescription    = "`active`, `paused` (after ten failed attempts in a row) or `disabled` (after the receiver answered 410)."
	createdAtDescription = "When the webhook was registered, in RFC 3339."
)

func (*webhookResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName
}

func (*webhookResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema.Attributes = map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{Description: "The webhook's id.", RequiredForImport: true},
	}
}

func (*webhookResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.MarkdownDescription = "A webhook, which delivers signed events to a URL. " +
		"Every change is made in place and keeps the signing secret."
	resp.Schema.Attributes = map[string]schema.Attribute{
		"url": schema.StringAttribute{
			MarkdownDescription: "Where deliveries go. It must be `https` and have a public address.",
			Required:            true,
			Validators:          []validator.String{urlValidator},
		},
		"events": schema.SetAttribute{
			MarkdownDescription: "The event types to deliver, such as `card.published`. At least one. They go to Sursa as written, and the plan warns of one that looks misspelt.",
			ElementType:         types.StringType,
			Required:            true,
			Validators: []validator.Set{
				setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(), setvalidator.ValueStringsAre(argument.Parser[string](parseEventName)),
			},
		},
		"description": schema.StringAttribute{
			MarkdownDescription: "A note for people, of 128 KiB at most.",
			Validators:          []validator.String{stringvalidator.LengthAtMost(sursa.MaxDescriptionBytes)},
			Optional:            true,
			Computed:            true,
			Default:             stringdefault.StaticString(""),
		},
		"payload": schema.StringAttribute{
			MarkdownDescription: "`full` (the default), or `thin` to leave each event's `data` out.",
			Optional:            true,
			Computed:            true,
			Default:             stringdefault.StaticString("full"),
			Validators:          argument.OneOf("full", "thin").Validators(),
		},
		"store_secret": optionalBool(true, "Whether `secret` is kept in state. Defaults to `true`. "+
			"Set it to `false` when a `sursa_webhook_secret_rotation` supplies the secret."),
		"resume_when_paused": optionalBool(false, "Whether apply resumes the webhook when Sursa has paused it. "+
			"Defaults to `false`, which only warns. A disabled webhook is never resumed."),
		"allow_duplicate": optionalBool(false, "Whether to create the webhook although one with the same URL, events and payload exists, "+
			"as a killed apply leaves behind. Defaults to `false`. "+
			"Replacing a webhook that is not disabled under `create_before_destroy`, set on it or on anything that depends on it, needs `true`."),
		"id":         unchanging("The webhook's id."),
		"status":     schema.StringAttribute{MarkdownDescription: statusDescription, Computed: true},
		"created_at": unchanging(createdAtDescription),
		"secret": schema.StringAttribute{
			MarkdownDescription: "The signing secret from registration. Null after import. " +
				"After a rotation it keeps its value but stops signing, and every plan warns until `store_secret` is `false`.",
			Computed:  true,
			Sensitive: true,
		},
	}
}

func unchanging(description string) schema.StringAttribute {
	keep := []planmodifier.String{stringplanmodifier.UseStateForUnknown()}
	return schema.StringAttribute{MarkdownDescription: description, Computed: true, PlanModifiers: keep}
}

func optionalBool(byDefault bool, description string) schema.BoolAttribute {
	return schema.BoolAttribute{MarkdownDescription: description, Optional: true, Computed: true, Default: booldefault.StaticBool(byDefault)}
}

// parseEventName knows no list of names, since Sursa adds new ones.
func parseEventName(name string) (string, error) {
	switch {
	case name == "":
		return "", fmt.Errorf("%q is not an event type", name)
	case strings.Contains(name, ","):
		return "", fmt.Errorf("%q has a comma: give each event type its own element", name)
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }):
		return "", fmt.Errorf("%+q has stray spaces or invisible characters: remove them, for example with trimspace()", name)
	}
	return name, nil
}

// quotableAttributes are those that an error may point at, which makes Terraform print their line.
// The url is not among them, since any part of it may hold a token.
var quotableAttributes = []string{"events", "description", "payload"}

var urlValidator = argument.Parser[string](func(text string) (string, error) { return text, sursa.CheckWebhookURL(text) }).Confidential()
