package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/forward"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func (a *App) listenCommand() *cli.Command {
	return &cli.Command{
		Name:  "listen",
		Usage: "post new events to a receiver as they occur",
		Description: "Follows the feed, so that developing a receiver needs no tunnel and no webhook. Without a signing secret\n" +
			"it makes one and prints it. It retries briefly, then stops at the refused event and says how to go on.\n\n" +
			example("listen -to http://localhost:8080 -events 'card.*'"),
		Flags:  forwardingFlags(),
		Action: a.listen,
	}
}

func (a *App) listen(ctx context.Context, command *cli.Command) error {
	to, toErr := a.parseForwarding(command)
	inv, clientErr := a.inventory()
	if err := cmp.Or(toErr, clientErr); err != nil {
		return err
	}
	if to.target == nil {
		return errNoTarget
	}
	secrets, err := a.secrets(ctx, command)
	if errors.Is(err, errNoSecret) {
		secrets, err = []string{verify.NewSecret()}, nil
		a.printf("Signing with a new secret, which the receiver needs: %s", secrets[0])
	}
	if err != nil {
		return err
	}
	receiver, err := a.receiver(to.target, secrets)
	if err != nil {
		return err
	}

	listener := forward.Listener{
		Client: inv.API, Receiver: receiver, Types: to.types,
		Ready:   func() { a.printf("Listening. New events go to %s. Ctrl-C stops.", to.target.Host) },
		Sent:    func(event sursa.RawEvent, answer string) { a.printf("%s  %s", eventLine(event), answer) },
		Trouble: func(err error) { a.notef("Could not read the feed, and will try again: %s", err) },
	}
	err = withWayOn(listener.Run(ctx), "To send what comes after this point, run replay with the same secret and flags, and -since %s")
	// Ctrl-C is how listening ends.
	if stopped, ok := errors.AsType[advised](err); ok && errors.Is(err, context.Canceled) {
		a.notef("Stopped. %s", stopped.advice)
		return nil
	}
	return err
}
