package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// restapiObject is the state of the generic REST provider's resource. The responses are JSON text.
type restapiObject struct {
	ID             string `json:"id"`
	Path           string `json:"path"`
	CreateResponse string `json:"create_response"`
	APIResponse    string `json:"api_response"`
}

func (*webhookResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{{StateMover: moveFromRestapi}}
}

// moveFromRestapi calls nothing. The refresh that follows fills in the settings, and checks created_at.
func moveFromRestapi(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
	if req.SourceTypeName != "restapi_object" {
		return
	}
	diags := &resp.Diagnostics
	var source restapiObject
	err := json.Unmarshal(req.SourceRawState.JSON, &source)
	if err != nil || source.ID == "" || !strings.HasSuffix(strings.TrimRight(source.Path, "/"), "webhooks") {
		diags.AddError("This restapi_object is not a Sursa webhook", "Only one whose path is /v1/webhooks can be moved to sursa_webhook.")
		return
	}

	// Each response is read for what it has, so that no other field can cost the secret.
	var webhook sursa.Webhook
	var created struct {
		Secret string `json:"secret"`
	}
	_ = json.Unmarshal([]byte(cmp.Or(source.APIResponse, source.CreateResponse)), &webhook)
	_ = json.Unmarshal([]byte(source.CreateResponse), &created)
	webhook.ID = sursa.ID(source.ID)

	state := newImportedModel(webhook)
	if created.Secret != "" {
		state.Secret = types.StringValue(created.Secret)
	} else {
		diags.AddWarning("A moved webhook has no secret in state",
			"The restapi_object of webhook "+state.name()+" holds no create_response with a secret. "+howToGetASecret)
	}
	diags.Append(resp.TargetState.Set(ctx, state)...)
	diags.Append(resp.TargetIdentity.Set(ctx, identityModel{state.ID})...)
}
