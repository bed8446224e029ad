package cli

import (
	"cmp"
	"context"
	"errors"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/forward"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func (a *App) listenCommand() *cli.Command {
	return &cli.Command{
		Name:  "listen",
		Usage: "post new events to a receiver as they occur",
		Description: "Follows the feed until it is stopped, so that developing a receiver needs no tunnel and no webhook.\n" +
			"It waits for a receiver that is down, and goes on past an event that is refused. Without -to it prints\n" +
			"each event as a line of JSON. Without a signing secret it uses its own, which stays the same for an API key.\n\n" +
			example("listen -to http://localhost:8080 -events 'card.*'"),
		Flags: feedFlags("take this `WEBHOOK`'s event types and payload",
			&cli.BoolFlag{Name: "print-secret", Usage: "print listen's own secret, and exit"}),
		Action: a.listen,
	}
}

func (a *App) listen(ctx context.Context, command *cli.Command) error {
	in, inErr := a.parseFeedFlags(command)
	posting, postingErr := a.parsePosting(command)
	inv, invErr := a.inventory()
	if err := cmp.Or(noArguments(command), inErr, postingErr, invErr); err != nil {
		return err
	}
	_, apiKey, _ := a.apiSettings() // inventory has checked them
	ownSecret := verify.DerivedSecret(apiKey)
	if command.Bool("print-secret") {
		a.printf("%s", ownSecret)
		return nil
	}

	listener := &forward.Listener{Client: inv.API, Say: func(trouble string) { a.notef("%s", trouble) }}
	listener.Ready = func() { a.notef("Listening. Ctrl-C stops.") }
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error, after which it can say how to go on
	listener.Finished = func(event sursa.RawEvent, _ receiver.Answer) error {
		a.printCompact(event.JSON)
		return a.printErr()
	}
	var err error
	replayOf := func(ids ...sursa.ID) string { return commandLine("events", string(ids[0])) }
	if posting.URL != nil {
		if replayOf, err = a.postFrom(ctx, command, listener, posting, ownSecret); err != nil {
			return err
		}
	}
	if listener.Start, listener.Selection, err = a.resolveFeedInput(ctx, inv, in); err != nil {
		return err
	}

	err = listener.Run(ctx)
	stopped, isStopped := errors.AsType[*forward.Stopped](err)
	if !isStopped {
		return err
	}
	if len(stopped.Left) > 0 {
		a.notef("Some events reached the feed late, and going on does not cover them. Run `%s`.", replayOf(stopped.Left...))
	}
	advice := wayOn(command, stopped)
	if errors.Is(err, context.Canceled) { // Ctrl-C is how listening ends
		a.notef("Stopped. %s", advice)
		return nil
	}
	return advised{err, advice}
}

// postFrom gives the listener its sender and its lines, and returns how to post events again.
func (a *App) postFrom(ctx context.Context, command *cli.Command, listener *forward.Listener, posting receiver.Config, ownSecret string) (func(...sursa.ID) string, error) {
	var err error
	withSecret := ""
	posting.Secrets, err = a.secrets(ctx, command)
	if errors.Is(err, errNoSecret) {
		posting.Secrets = []string{ownSecret}
		err = nil
		withSecret = secretVariable + "=$(" + commandLine("listen", "-print-secret") + ") "
		standard, _ := verify.StandardSecret(ownSecret) // it was just encoded
		a.printf("Signing with this secret, which the receiver needs: %s", ownSecret)
		a.printf("For a Standard Webhooks library, spell it: %s", standard)
	}
	if err != nil {
		return nil, err
	}
	replayOf := func(ids ...sursa.ID) string {
		return withSecret + replayCommandFor(command, listener.Sender, listener.IsThin, ids...)
	}
	listener.Ready = func() { a.printf("Listening. New events go to %s. Ctrl-C stops.", posting.URL.Host) }
	listener.Finished = func(event sursa.RawEvent, answer receiver.Answer) error {
		if answer.Accepted() {
			a.printf("%s  %s", eventLine(event), answer)
			return a.printErr()
		}
		a.printf("%s", refusalLine(event, answer))
		if answer.Status == 0 {
			a.printf("  The receiver may have stored it all the same. If it is just slow, raise -timeout.")
		}
		a.printf("  To send it again, run `%s`.", replayOf(event.ID))
		return a.printErr()
	}
	listener.Sender, err = receiver.NewSender(posting)
	return replayOf, err
}
