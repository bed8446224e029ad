package webhook

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/lists"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (r *webhookResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	diags, wanted, find := &resp.Diagnostics, req.ID, findByID
	if strings.Contains(wanted, "/") && strings.Contains(wanted, ".") || hasCredentials(wanted) {
		find = findByURL
	} else if wanted == "" && req.Identity != nil && !req.Identity.Raw.IsNull() {
		var given identity
		diags.Append(req.Identity.Get(ctx, &given)...)
		wanted = given.ID.ValueString()
	}
	client := r.connection.Client(diags)
	if diags.HasError() {
		return
	}
	webhook, err := find(ctx, client, wanted)
	if err != nil {
		diags.Append(diagnostic.Failure("Could not import the webhook", err))
		return
	}
	state := adopted(webhook)
	diags.Append(resp.State.Set(ctx, state)...)
	diags.Append(resp.Identity.Set(ctx, identity{state.ID})...)
	diags.AddWarning("An imported webhook has no secret in state",
		"Webhook "+state.name()+" keeps signing with the secret that it has, but its secret attribute is null. "+howToGetASecret)
}

func findByID(ctx context.Context, client *sursa.Client, text string) (sursa.Webhook, error) {
	id, err := sursa.ParseID(text)
	if err != nil {
		return sursa.Webhook{}, err
	}
	webhook, err := client.SharedWebhook(ctx, id)
	if errors.Is(err, sursa.ErrGone) {
		err = fmt.Errorf("no webhook has the id %q", id)
	}
	return webhook, err
}

func findByURL(ctx context.Context, client *sursa.Client, text string) (sursa.Webhook, error) {
	if err := sursa.CheckWebhookURL(text); err != nil {
		return sursa.Webhook{}, fmt.Errorf("no webhook can have this url: %w", err)
	}
	found, err := client.WebhooksByURL(ctx, text)
	switch {
	case err != nil:
		return sursa.Webhook{}, err
	case len(found) == 0:
		return sursa.Webhook{}, fmt.Errorf("no webhook has this url at %s (the path's letter case, a trailing slash and the query all count)", hostOf(text))
	case len(found) > 1:
		ids := lists.Map(found, func(webhook sursa.Webhook) string { return string(webhook.ID) })
		return sursa.Webhook{}, fmt.Errorf("%d webhooks have this url at %s, so use one of their ids: %s", len(ids), hostOf(text), strings.Join(ids, ", "))
	}
	return found[0], nil
}
