//go:build unix

package acceptance

import (
	"bufio"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// runningApply is an apply in its own process group, which a terminal or a CI runner signals as a whole.
type runningApply struct {
	t      *testing.T
	group  int
	output *bufio.Scanner
	wait   func() error
}

func (p *project) startApply() runningApply {
	command := p.cli.Command(p.t.Context(), "apply", "-auto-approve")
	command.Env = append(command.Env, "TF_LOG=TRACE")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := command.StdoutPipe()
	require.NoError(p.t, err)
	command.Stderr = command.Stdout
	require.NoError(p.t, command.Start())
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 1<<20)
	return runningApply{p.t, command.Process.Pid, lines, func() error {
		_, _ = io.Copy(io.Discard, output)
		return command.Wait()
	}}
}

func (a runningApply) awaitLine(texts ...string) {
	a.t.Helper()
	for a.output.Scan() {
		missing := false
		for _, text := range texts {
			missing = missing || !strings.Contains(a.output.Text(), text)
		}
		if !missing {
			return
		}
	}
	a.t.Fatalf("apply ended without a line with %q", texts)
}

func (a runningApply) signal(signal syscall.Signal) {
	require.NoError(a.t, syscall.Kill(-a.group, signal))
}

// signalDuring signals an apply once a call has taken effect, and sends the reply only when the provider was told to stop.
func (p *project) signalDuring(route sandbox.Route, signal syscall.Signal) {
	tookEffect, release := make(chan struct{}), make(chan struct{})
	p.Inject(route, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		close(tookEffect)
		select {
		case <-release:
		case <-r.Context().Done():
		}
		maps.Copy(w.Header(), reply.Header())
		_, _ = w.Write(reply.Body.Bytes())
	})
	apply := p.startApply()
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		select {
		case <-tookEffect:
			assert.NoError(p.t, syscall.Kill(-apply.group, signal))
		case <-p.t.Context().Done():
		}
	}()
	if signal != syscall.SIGKILL {
		apply.awaitLine("Served request", "tf_rpc=StopProvider")
		close(release)
	}
	_ = apply.wait() // whether an interrupted apply counts as failed is up to the CLI
	require.NotEmpty(p.t, p.Webhooks())
	<-stopped
}

func TestInterruptLosesNoSecret(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newBuiltProject(t)
			p.config(webhookWith("")).signalDuring(sandbox.CreateWebhook, signal)
			assert.Equal(t, p.webhook().Secrets[0], p.state(webhookAddress).text("secret"))
			for i, trigger := range []string{"created", "updated"} {
				p.config(triggered(trigger)).signalDuring(sandbox.RotateSecret, signal)
				assert.Equal(t, p.webhook().Secrets[0], p.secret())
				assert.Equal(t, i+1, p.webhook().Rotations)
			}
			p.planIsEmpty()
		})
	}
}

func TestKilledApplyLeadsToNoDuplicate(t *testing.T) {
	p := newBuiltProject(t)
	p.config(rotationWith("")).signalDuring(sandbox.CreateWebhook, syscall.SIGKILL)
	orphan := `id = "` + p.webhook().ID + `"`
	assert.Contains(t, p.applyFails(), orphan)
	p.config(rotationWith("") + importBlock(orphan)).apply()
	assert.True(t, p.verifies(p.secret()))

	p.config(triggered("1")).signalDuring(sandbox.RotateSecret, syscall.SIGKILL)
	p.config(rotationWith("")).apply()
	assert.True(t, p.verifies(p.secret()))
}

func TestRateLimitWaitIsLoggedAndEndsOnInterrupt(t *testing.T) {
	p := newBuiltProject(t)
	p.Inject(sandbox.CreateWebhook, sandbox.Always, sandbox.Status(429, "280"))
	apply := p.config(webhookWith("")).startApply()
	apply.awaitLine("429 Too Many Requests", "waiting 4m40")
	apply.signal(syscall.SIGINT)
	apply.awaitLine("Could not create the webhook")
	require.Error(t, apply.wait())
	assert.Equal(t, 1, p.Requests()[sandbox.CreateWebhook])
}
