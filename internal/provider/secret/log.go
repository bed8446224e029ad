package secret

import (
	"context"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// forWebhook names the webhook in every later log line, those of waits and retries too.
func forWebhook(ctx context.Context, id sursa.ID) context.Context {
	return tflog.SetField(ctx, "webhook_id", string(id))
}

// logDecision is what answers "why did it rotate?".
func logDecision(ctx context.Context, message string, id sursa.ID, decision rotation.Decision) {
	tflog.Debug(ctx, message, map[string]any{"webhook_id": string(id), "step": string(decision.Step), "reason": string(decision.Reason)})
}
