package cli_test

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/cli"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

func TestMain(m *testing.M) { acc.Main(m) }

// terminal runs commands in this process, with their waits skipped.
type terminal struct {
	*acc.World
	t     *testing.T
	env   map[string]string
	stdin string
	clock transport.Clock
}

func newTerminal(t *testing.T, options ...sandbox.Options) *terminal {
	w := acc.NewWorld(t, options...)
	return &terminal{World: w, t: t, clock: w.Clock, env: map[string]string{"SURSA_ENDPOINT": w.Endpoint + "/v1/\n", "SURSA_API_KEY": w.APIKey()}}
}

// withWebhook registers the usual webhook, and gives its secret to the receiver and to the commands.
func (term *terminal) withWebhook() *terminal {
	term.Register(acc.HookURL)
	term.Receiver.Hold(term.Webhook().Secrets[0])
	term.env["SURSA_WEBHOOK_SECRET"] = term.Receiver.Held()
	return term
}

func (term *terminal) app(output io.Writer) *cli.App {
	return &cli.App{
		Version: "1.2.3", Stdin: strings.NewReader(term.stdin), Stdout: output, Stderr: output,
		Getenv: func(name string) string { return term.env[name] }, Clock: term.clock,
	}
}

// run expects an exit code, and returns all output.
func (term *terminal) run(exitCode int, args ...string) string {
	term.t.Helper()
	var output strings.Builder
	require.Equal(term.t, exitCode, term.app(&output).Run(term.t.Context(), args), "%q printed:\n%s", args, &output)
	return strings.ReplaceAll(output.String(), ".\n  ", ". ") // advice has a line per sentence
}

// running is a command that goes on until it is stopped.
type running struct {
	t         *testing.T
	lines     chan string
	interrupt context.CancelFunc
	exitCode  chan int
}

func (term *terminal) start(args ...string) running {
	ctx, interrupt := context.WithCancel(term.t.Context())
	r := running{t: term.t, lines: make(chan string, 10_000), interrupt: interrupt, exitCode: make(chan int, 1)}
	reader, writer := io.Pipe()
	go func() {
		defer writer.Close()
		r.exitCode <- term.app(writer).Run(ctx, args)
	}()
	go func() {
		defer close(r.lines)
		for lines := bufio.NewScanner(reader); lines.Scan(); {
			r.lines <- lines.Text()
		}
	}()
	return r
}

// await returns the next line that has a text.
func (r running) await(text string) string {
	r.t.Helper()
	for line := range r.lines {
		if strings.Contains(line, text) {
			return line
		}
	}
	r.t.Fatalf("it ended without a line with %q", text)
	return ""
}

func (term *terminal) file(content string) string {
	name := filepath.Join(term.t.TempDir(), "file")
	require.NoError(term.t, os.WriteFile(name, []byte(content), 0o600))
	return name
}
