// Package cli is the commands of the provider's binary: their flags and what they print.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/fatih/color"
	"github.com/mattn/go-isatty"

	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// Exit codes.
const (
	exitOK        = 0
	exitNoAnswer  = 1
	exitBadAnswer = 2
)

// App is what the commands take from their surroundings.
type App struct {
	Version        string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	Clock          transport.Clock
	Network        http.RoundTripper // the real one if nil
	IsTerminal     bool              // Stderr is one
	IsReadByPerson bool              // Stdout is a terminal
	HasColour      bool

	progress  progressLine
	outputErr error // the first from writing a result; guarded by progress.mu
}

// timeToStop is more than the 5 seconds that a post under way gets.
const timeToStop = 7 * time.Second

// Main runs a command in this process's surroundings, and returns its exit code.
func Main(version string, args []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// A second Ctrl-C ends the process only once the command has had the time to say how to go on.
	context.AfterFunc(ctx, func() { time.AfterFunc(timeToStop, stop) })
	app := &App{
		Version: version, Stdin: os.Stdin, Stdout: color.Output, Stderr: os.Stderr, Getenv: os.Getenv,
		Clock: transport.SystemClock{}, IsTerminal: isatty.IsTerminal(os.Stderr.Fd()),
		IsReadByPerson: isatty.IsTerminal(os.Stdout.Fd()), HasColour: !color.NoColor,
	}
	return app.Run(ctx, args)
}

// errReported is a bad answer that the command has printed already.
var errReported = badAnswer("reported")

// badAnswer is a verdict, as opposed to a failure to get one.
type badAnswer string

func (e badAnswer) Error() string { return string(e) }

// Run returns the exit code of the command in args.
func (a *App) Run(ctx context.Context, args []string) int {
	err := a.checkArguments(args)
	if err == nil {
		err = a.root().Run(ctx, append([]string{program}, args...))
	}
	a.endProgress()
	if !errors.Is(err, a.outputErr) { // otherwise the command has noticed, and may have advice
		err = cmp.Or(a.outputErr, err)
	}
	if err == nil {
		return exitOK
	}
	if !errors.Is(err, errReported) {
		a.report(err, args)
	}
	_, isBad := errors.AsType[*recovery.BadAnswer](err)
	_, isNotAccepted := errors.AsType[*receiver.NotAcceptedError](err)
	_, isVerdict := errors.AsType[badAnswer](err)
	if isBad || isNotAccepted || isVerdict {
		return exitBadAnswer
	}
	return exitNoAnswer
}

// advised is an error with what to do next.
type advised struct {
	error
	advice string
}

func (e advised) Unwrap() error { return e.error }

func (a *App) report(err error, args []string) {
	if errors.Is(err, context.Canceled) {
		a.notef("Interrupted.")
	} else {
		a.notef("Error: %s", withoutURLs(err.Error(), args))
	}
	if sursa.IsUnauthorized(err) {
		a.notef("Check that SURSA_API_KEY belongs to this endpoint, and has the admin role and the webhooks:manage scope.")
	}
	if post, ok := errors.AsType[*receiver.NotAcceptedError](err); ok && hintFor(post.Answer) != "" {
		a.notef("%s", hintFor(post.Answer))
	}
	if bad, ok := errors.AsType[*recovery.BadAnswer](err); ok {
		for _, remedy := range bad.Remedies {
			a.notef("%s", wordRemedy(bad.Webhook, remedy))
		}
	}
	if withAdvice, ok := errors.AsType[advised](err); ok {
		a.notef("%s", withAdvice.advice)
	}
}
