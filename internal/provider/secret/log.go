package secret

import (
	"context"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// logDecision is what answers "why did it rotate?".
func logDecision(ctx context.Context, message string, id sursa.ID, decision rotation.Decision) {
	tflog.Debug(ctx, message, map[string]any{"webhook_id": string(id), "step": string(decision.Step), "reason": string(decision.Reason)})
}
