package transport

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// A resource adds the field webhook_id to its context, so each of these lines has that too.

func logWait(ctx context.Context, step, reason string, wait time.Duration) {
	tflog.Info(ctx, "Waiting", map[string]any{"step": step, "reason": reason, "wait": wait.Round(time.Millisecond).String()})
}

func (ex *exchange) logRetry(ctx context.Context) {
	tflog.Warn(ctx, "Trying again", map[string]any{"step": ex.Name, "reason": ex.failure.Error()})
}

// Wait is [ServerClock.Sleep] for a wait that the log should explain.
func (c *ServerClock) Wait(ctx context.Context, span time.Duration, step, reason string) error {
	if span > 0 {
		logWait(ctx, step, reason, span)
	}
	return c.Sleep(ctx, span)
}
