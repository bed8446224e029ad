package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/urfave/cli/v3"
)

const about = `Terraform and OpenTofu start this program as a plugin. Its commands need neither, and no state.
To create a webhook or rotate its secret, change your configuration and apply it.

They read SURSA_API_KEY, and SURSA_ENDPOINT if it is set. WEBHOOK is an id or a URL.
Exit 0 means that all is well, 2 that a webhook or a receiver has a problem, and 1 that the command could not do its job.
Each command has -help, with an example. To attach a debugger to the plugin, start it with -debug.`

func (a *App) root() *cli.Command {
	root := &cli.Command{
		Name:           program,
		Usage:          "manage the webhooks of Sursa",
		Description:    about,
		Version:        a.Version,
		Writer:         a.Stdout,
		ErrWriter:      a.Stderr,
		OnUsageError:   usageError,
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // Run reports errors and chooses the exit code
		Commands: slices.Concat(
			group("Find and repair an outage", a.statusCommand(), a.deliveriesCommand(), a.eventsCommand(), a.testCommand(), a.recoverCommand(), a.replayCommand()),
			group("Make and test a receiver", a.sendCommand(), a.checkCommand(), a.confirmCommand(), a.listenCommand(), a.verifyCommand()),
			group(setUp, a.sandboxCommand(), a.conformanceCommand(), a.versionCommand())),
		EnableShellCompletion: true,
		ConfigureShellCompletionCommand: func(completion *cli.Command) {
			completion.Hidden = false
			completion.Category = setUp
			completion.Usage = "print the completion script for bash, zsh, fish or pwsh"
		},
		Action: func(_ context.Context, command *cli.Command) error {
			if command.Args().Present() {
				return unknownCommand(command)
			}
			return cli.ShowRootCommandHelp(command)
		},
	}
	for _, command := range root.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true
		command.DisableSliceFlagSeparator = true
		command.Before = refuseRepeatedFlags
	}
	return root
}

// refuseRepeatedFlags is done here, since the library's own error would quote the value, which may hold a token.
func refuseRepeatedFlags(ctx context.Context, command *cli.Command) (context.Context, error) {
	for _, flag := range command.Flags {
		name := flag.Names()[0]
		_, isList := flag.(*cli.StringSliceFlag)
		_, isSwitch := flag.(*cli.BoolFlag)
		if !isList && !isSwitch && command.Count(name) > 1 {
			return ctx, fmt.Errorf("-%s is given more than once, and takes one value", name)
		}
	}
	return ctx, nil
}

const setUp = "Set up"

func group(job string, commands ...*cli.Command) []*cli.Command {
	for _, command := range commands {
		command.Category = job
	}
	return commands
}

func unknownCommand(root *cli.Command) error {
	var names []string
	for _, command := range root.VisibleCommands() {
		names = append(names, command.Name)
	}
	typed := root.Args().First()
	return advised{fmt.Errorf("unknown command %q", typed), didYouMean(typed, names) + "-help lists the commands."}
}

func usageError(_ context.Context, command *cli.Command, err error, _ bool) error {
	suggestion := ""
	if typed, isUnknown := strings.CutPrefix(err.Error(), "flag provided but not defined: "); isUnknown {
		var names []string
		for _, flag := range command.VisibleFlags() {
			names = append(names, "-"+flag.Names()[0])
		}
		err = fmt.Errorf("unknown flag %s", typed)
		suggestion = didYouMean(typed, names)
	}
	return advised{err, suggestion + "-help lists the flags."}
}

// didYouMean suggests a name only if one is close, whereas the library always has a suggestion.
func didYouMean(typed string, names []string) string {
	typed = strings.ToLower(typed)
	distance := func(name string) int { return levenshtein.Distance(typed, name, nil) }
	closest := slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
	if i := slices.IndexFunc(names, func(name string) bool { return len(typed) > 3 && strings.HasPrefix(name, typed) }); i >= 0 {
		closest = names[i]
	} else if distance(closest) > 2 {
		return ""
	}
	return "Did you mean " + closest + "? "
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

func example(arguments string) string { return "Example:\n  " + program + " " + arguments }

// The library takes these only as globals.
func init() {
	cli.FlagNamePrefixer = func(names []string, placeholder string) string {
		return strings.TrimSpace("-" + names[0] + " " + placeholder) // one dash, as Terraform's flags have
	}
	cli.VersionPrinter = func(command *cli.Command) { fmt.Fprintln(command.Writer, command.Version) }
}
