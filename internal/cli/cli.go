// Package cli is the commands of the provider's binary: their flags and what they print.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/mattn/go-isatty"
	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/forward"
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

	progress  progressLine
	outputErr error // the first from writing a result; guarded by progress.mu
}

// Main runs a command in this process's surroundings, and returns its exit code.
func Main(version string, args []string) int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once
	app := &App{
		Version: version, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv,
		Clock: transport.SystemClock{}, IsTerminal: isatty.IsTerminal(os.Stderr.Fd()),
	}
	return app.Run(ctx, args)
}

// errReported is a bad answer that the command has printed already.
var errReported = &recovery.BadAnswer{}

// Run returns the exit code of the command in args.
func (a *App) Run(ctx context.Context, args []string) int {
	err := a.checkArguments(args)
	if err == nil {
		err = a.root().Run(ctx, append([]string{recovery.Program}, args...))
	}
	a.endProgress()
	err = cmp.Or(a.outputErr, err)
	if err == nil {
		return exitOK
	}
	if !errors.Is(err, errReported) {
		a.report(err, args)
	}
	if _, isBad := errors.AsType[*recovery.BadAnswer](err); isBad {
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

// mayPass tells whether an error is worth trying again as it is.
func mayPass(err error) bool {
	reply, isReply := errors.AsType[*sursa.APIError](err)
	_, isMisfit := errors.AsType[*sursa.ShapeError](err)
	_, isSpool := errors.AsType[*forward.SpoolError](err)
	isLasting := isMisfit || isSpool || errors.Is(err, recovery.ErrLogTooLong) || errors.Is(err, forward.ErrNotInFeed)
	return !isLasting && (!isReply || transport.IsTransient(reply.Status))
}

func (a *App) report(err error, args []string) {
	if errors.Is(err, context.Canceled) {
		a.notef("Interrupted.")
	} else {
		a.notef("Error: %s", withoutURLs(err.Error(), args))
	}
	if sursa.IsUnauthorized(err) {
		a.notef("Check that SURSA_API_KEY belongs to this endpoint, and has the admin role and the webhooks:manage scope.")
	}
	if withAdvice, ok := errors.AsType[advised](err); ok {
		a.notef("%s", withAdvice.advice)
	}
}

const about = `Terraform and OpenTofu start this program as a plugin. Its commands need neither, and no state.

They read SURSA_API_KEY, and SURSA_ENDPOINT if it is set. WEBHOOK is an id or a URL.
Exit 0 means that all is well, 2 that the answer is bad, 1 that there is no answer.
Each command has -help, with an example. To attach a debugger to the plugin, start it with -debug.`

func (a *App) root() *cli.Command {
	root := &cli.Command{
		Name:           recovery.Program,
		Usage:          "manage the webhooks of Sursa",
		Description:    about,
		Version:        a.Version,
		Writer:         a.Stdout,
		ErrWriter:      a.Stderr,
		OnUsageError:   usageError,
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // Run reports errors and chooses the exit code
		Commands: []*cli.Command{
			a.statusCommand(), a.deliveriesCommand(), a.eventsCommand(), a.testCommand(), a.recoverCommand(), a.replayCommand(), a.listenCommand(),
			a.sendCommand(), a.checkCommand(), a.verifyCommand(), a.conformanceCommand(), a.sandboxCommand(), a.versionCommand(),
		},
		Action: func(_ context.Context, command *cli.Command) error {
			if command.Args().Present() {
				return fmt.Errorf("unknown command %q; -help lists the commands", command.Args().First())
			}
			return cli.ShowRootCommandHelp(command)
		},
	}
	for _, command := range root.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true
		command.DisableSliceFlagSeparator = true
	}
	return root
}

func usageError(_ context.Context, _ *cli.Command, err error, _ bool) error {
	return fmt.Errorf("%w; -help lists the flags", err)
}

func (a *App) versionCommand() *cli.Command {
	return &cli.Command{
		Name:        "version",
		Usage:       "print the version",
		Description: example("version"),
		Action: func(context.Context, *cli.Command) error {
			a.printf("%s", a.Version)
			return nil
		},
	}
}

func example(arguments string) string { return "Example:\n  " + recovery.Program + " " + arguments }

// The library takes these only as globals.
func init() {
	cli.FlagNamePrefixer = func(names []string, placeholder string) string {
		return strings.TrimSpace("-" + names[0] + " " + placeholder) // one dash, as Terraform's flags have
	}
	cli.VersionPrinter = func(command *cli.Command) { fmt.Fprintln(command.Writer, command.Version) }
}
