//go:build integration

package integration

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const entryName = "search/sursa-webhook"

// project is a recipe with the built provider, the sandbox, a real store and a receiver that reads it.
type project struct {
	*acc.Project
	t        *testing.T
	store    store
	receiver *storeReader
}

func newProject(t *testing.T, start func(*testing.T) store) *project {
	receiver := &storeReader{}
	receiving := httptest.NewServer(receiver)
	t.Cleanup(receiving.Close)
	p := &project{Project: acc.NewProjectWithoutStandIns(t, sandbox.Options{Forward: acc.ForwardTo(receiving.URL)}), t: t, receiver: receiver}
	p.store = start(t)
	receiver.store = p.store
	p.store.connect(p)
	p.Setenv("HOME", t.TempDir())
	p.Setenv("HTTPS_PROXY", "http://127.0.0.1:1") // so that a neighbour which looks beyond loopback gets nowhere
	p.Setenv("TF_VAR_age_recipient", acc.AgeRecipient)
	p.Setenv("TF_VAR_age_identity", acc.AgeIdentity.String())
	return p
}

func (p *project) install(provider string) { acc.Install(p.t, provider) }

// copy puts a directory of examples/ into the project.
func (p *project) copy(from, to string) {
	require.NoError(p.t, os.CopyFS(filepath.Join(p.CLI.Dir, to), os.DirFS(driver.InRepository("examples/"+from))))
}

// impatient makes a confirmation that is bound to fail do so in seconds.
const impatient = `resource "sursa_webhook_secret_confirmation" "search" { timeout = "10s" }`

var trigger = regexp.MustCompile(`reason = "[^"]*"`)

func (p *project) changeTrigger(file, reason string) {
	p.Write(file, trigger.ReplaceAllString(p.Read(file), `reason = "`+reason+`"`))
}

// run runs any program in the project, and returns its exit code and its output on one line.
func (p *project) run(path string, args ...string) (exitCode int, output string) {
	command := exec.CommandContext(p.t.Context(), path, args...)
	command.Dir, command.Env = p.CLI.Dir, p.CLI.Env
	printed, _ := command.CombinedOutput()
	return command.ProcessState.ExitCode(), strings.Join(strings.Fields(string(printed)), " ")
}

// requireHandedOver checks the end of every apply that succeeds: one secret signs, and it is the one in the store.
func (p *project) requireHandedOver(rotations int) {
	p.t.Helper()
	stored, err := p.store.read(entryName)
	require.NoError(p.t, err)
	require.Equal(p.t, []string{stored}, p.Webhook().Secrets)
	require.Equal(p.t, rotations, p.Webhook().Rotations)
}

// storeReader is a receiver that keeps its secret for a second before it reads the store again.
// Like the examples, it asks for a pause until it has its first.
type storeReader struct {
	store store

	mu       sync.Mutex
	keyring  *verify.Keyring
	readAt   time.Time
	accepted []string // real events
	refused  []string
}

func (r *storeReader) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.readAt) > time.Second {
		secret, _ := r.store.read(entryName) // an entry that is gone verifies nothing
		r.keyring, _ = verify.NewKeyring(secret)
		if r.keyring == nil && r.readAt.IsZero() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		r.readAt = time.Now()
	}

	outcome := &r.accepted
	if r.keyring == nil || r.keyring.Verify(request.Header, body, time.Now()) != nil {
		outcome = &r.refused
		w.WriteHeader(http.StatusUnauthorized)
	}
	if !strings.Contains(string(body), `"test":true`) {
		*outcome = append(*outcome, request.Header.Get("webhook-id"))
	}
}

func (r *storeReader) saw() (accepted, refused []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.accepted), slices.Clone(r.refused)
}

// publishSteadily publishes ten events a second until stop is called, which returns those that Sursa queued.
func (p *project) publishSteadily() (stop func() []string) {
	var queued []string
	var publisher sync.WaitGroup
	ctx, cancel := context.WithCancel(p.t.Context())
	publisher.Go(func() {
		for ticks := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-ticks {
			isSubscribed := len(p.Webhooks()) > 0
			if id := p.PublishCard(); isSubscribed {
				queued = append(queued, id)
			}
		}
	})
	return func() []string {
		cancel()
		publisher.Wait()
		p.Advance(0)
		return queued
	}
}

// assertAllArrived takes the events that were queued. One more may have come just as the webhook was created.
func (p *project) assertAllArrived(queued []string) {
	accepted, refused := p.receiver.saw()
	assert.Empty(p.t, refused)
	require.NotEmpty(p.t, queued)
	assert.Equal(p.t, queued, accepted[max(0, slices.Index(accepted, queued[0])):])
}
