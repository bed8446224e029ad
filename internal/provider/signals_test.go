package provider_test

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// signalDuring signals an apply once a call has taken effect, and sends the reply only when the provider was told to stop.
func signalDuring(t *testing.T, p *acc.Project, route sandbox.Route, signal syscall.Signal) {
	tookEffect, release := p.HoldReply(route)
	apply := p.StartApply("TF_LOG=TRACE")
	apply.SignalWhen(tookEffect, signal)
	if signal == syscall.SIGINT || signal == syscall.SIGTERM {
		apply.AwaitLine("Served request", "tf_rpc=StopProvider")
		release()
	} else {
		defer release()
	}
	_ = apply.Wait() // whether an interrupted apply counts as failed is up to the CLI
	require.NotEmpty(t, p.Webhooks())
	p.Advance(time.Minute)
}

func TestInterruptLosesNoSecret(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			p := acc.NewBuiltProject(t)
			signalDuring(t, p.Config(acc.WebhookWith("")), sandbox.CreateWebhook, signal)
			assert.Equal(t, p.Webhook().Secrets[0], p.State().Text(acc.Webhook, "secret"))
			for i, trigger := range []string{"created", "updated"} {
				signalDuring(t, p.Config(acc.Triggered(trigger)), sandbox.RotateSecret, signal)
				assert.Equal(t, p.Webhook().Secrets[0], p.State().Secret())
				assert.Equal(t, i+1, p.Webhook().Rotations)
			}
			p.PlanIsEmpty()
		})
	}
}

func TestOneInterruptIsEnoughWhileAReplyHangs(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Config(acc.Triggered("1")).Apply()
	held := p.Webhook().Secrets[0]
	tookEffect, _ := p.HoldReply(sandbox.RotateSecret)
	apply := p.Config(acc.Triggered("2")).StartApply()
	apply.SignalWhen(tookEffect, syscall.SIGINT)
	apply.AwaitLine("was interrupted")
	require.Error(t, apply.Wait())

	assert.Contains(t, p.Apply(), "finishes a rotation whose reply was lost", "so state was saved")
	assert.Equal(t, []string{p.State().Secret(), held}, p.Webhook().Secrets)
}

// Terraform itself dies of a hang-up, so that is a kill.
func TestAHangUpDuringARotationCutsNoReceiverOff(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Config(acc.Triggered("1")).Apply()
	held := p.Webhook().Secrets[0]
	signalDuring(t, p.Config(acc.Triggered("2")), sandbox.RotateSecret, syscall.SIGHUP)
	p.Apply()
	assert.Equal(t, []string{p.State().Secret(), held}, p.Webhook().Secrets)
}

func TestKilledApplyLeadsToNoDuplicate(t *testing.T) {
	p := acc.NewBuiltProject(t)
	signalDuring(t, p.Config(acc.RotationWith("")), sandbox.CreateWebhook, syscall.SIGKILL)
	orphan := `id = "` + p.Webhook().ID + `"`
	// The guard watches a duplicate for some seconds of Sursa's time.
	p.Inject(sandbox.ReadWebhook, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		p.Advance(time.Minute)
		next.ServeHTTP(w, r)
	})
	assert.Contains(t, p.ApplyFails(), orphan)
	p.Config(acc.RotationWith("") + acc.ImportBlock(acc.Webhook, orphan)).Apply()
	assert.True(t, p.Verifies(p.State().Secret()))

	signalDuring(t, p.Config(acc.Triggered("1")), sandbox.RotateSecret, syscall.SIGKILL)
	assert.Contains(t, p.Config(acc.RotationWith("")).Apply(), "cuts an overlap short", "since the change was taken back")
	assert.True(t, p.Verifies(p.State().Secret()))
}

func TestRateLimitWaitIsLoggedAndEndsOnInterrupt(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Inject(sandbox.CreateWebhook, sandbox.Always, sandbox.Status(429, "280"))
	apply := p.Config(acc.WebhookWith("")).StartApply("TF_LOG=TRACE")
	apply.AwaitLine("Waiting", "rate limit")
	apply.Signal(syscall.SIGINT)
	apply.AwaitLine("Could not create the webhook")
	require.Error(t, apply.Wait())
	assert.Equal(t, 1, p.Requests()[sandbox.CreateWebhook])
}
