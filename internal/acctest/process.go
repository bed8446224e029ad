package acctest

import (
	"bufio"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// RunningApply is an apply in its own process group, which a terminal or a CI runner signals as a whole.
type RunningApply struct {
	t      *testing.T
	group  int
	output *bufio.Scanner
	// Wait returns when the CLI has ended.
	Wait func() error
}

// StartApply returns at once.
func (p *Project) StartApply(env ...string) RunningApply {
	command := p.CLI.Command(p.t.Context(), "apply", "-auto-approve")
	command.Env = slices.Concat(command.Env, env)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := command.StdoutPipe()
	require.NoError(p.t, err)
	command.Stderr = command.Stdout
	require.NoError(p.t, command.Start())
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, 1<<20)
	return RunningApply{p.t, command.Process.Pid, lines, func() error {
		_, _ = io.Copy(io.Discard, output)
		return command.Wait()
	}}
}

// AwaitLine reads up to a line that has all the texts.
func (a RunningApply) AwaitLine(texts ...string) {
	a.t.Helper()
	for a.output.Scan() {
		isMissing := func(text string) bool { return !strings.Contains(a.output.Text(), text) }
		if !slices.ContainsFunc(texts, isMissing) {
			return
		}
	}
	a.t.Fatalf("apply ended without a line with %q", texts)
}

// SignalWhen signals the group as soon as a channel is closed.
func (a RunningApply) SignalWhen(ready <-chan struct{}, signal syscall.Signal) {
	go func() {
		select {
		case <-ready:
			_ = syscall.Kill(-a.group, signal) // the test fails by what a missed signal leaves undone
		case <-a.t.Context().Done():
		}
	}()
}

// Signal signals the group now.
func (a RunningApply) Signal(signal syscall.Signal) {
	require.NoError(a.t, syscall.Kill(-a.group, signal))
}

// HoldReply lets the next request to a route take effect, and keeps its reply back until release is called.
func (w *World) HoldReply(route sandbox.Route) (tookEffect <-chan struct{}, release func()) {
	done := make(chan struct{})
	released := make(chan struct{})
	w.Inject(route, 1, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		close(done)
		select {
		case <-released:
		case <-r.Context().Done():
		}
		maps.Copy(rw.Header(), reply.Header())
		_, _ = rw.Write(reply.Body.Bytes())
	})
	return done, func() { close(released) }
}
