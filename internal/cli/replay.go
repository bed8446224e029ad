package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/forward"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func forwardingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "to", Usage: "the receiver's `URL`; nothing is posted anywhere else"},
		&cli.StringSliceFlag{Name: "events", Usage: "only these `TYPES`, separated by commas, such as card.*"},
		secretFileFlag(),
	}
}

// forwarding is what those flags say.
type forwarding struct {
	target *url.URL
	types  sursa.Types
}

func (a *App) parseForwarding(command *cli.Command) (forwarding, error) {
	target, targetErr := parseFlag(command, "to", forward.ParseTarget)
	types, typesErr := a.parseTypes(command)
	return forwarding{target, types}, cmp.Or(noArguments(command), targetErr, typesErr)
}

var errNoTarget = errors.New("give the receiver's URL with -to")

func (a *App) receiver(target *url.URL, secrets []string) (*forward.Receiver, error) {
	keyring, err := verify.NewKeyring(secrets...)
	if err != nil {
		return nil, err
	}
	return forward.NewReceiver(target, keyring, a.Clock, func(wait string) { a.notef("%s", wait) }), nil
}

// withWayOn adds to an error the -since from which events are still to be sent.
func withWayOn(err error, format string) error {
	if stopped, ok := errors.AsType[*forward.Stopped](err); ok {
		return advised{err, fmt.Sprintf(format, stopped.From.UTC().Format(time.RFC3339Nano))}
	}
	return err
}

func (a *App) replayCommand() *cli.Command {
	return &cli.Command{
		Name:  "replay",
		Usage: "post past events from the feed to a receiver",
		Description: "Signs each event as Sursa would, and posts it, oldest first and one at a time. This reaches events from\n" +
			"while a webhook was disabled, deleted or not there yet. The feed goes back 30 days. It retries briefly,\n" +
			"then stops at the refused event, exits 2 and says how to go on.\n\n" +
			example("replay -since 3d -webhook 1001 -to https://hooks.example.com/sursa -secret-file secret.txt"),
		Flags: append(forwardingFlags(),
			&cli.StringFlag{Name: "since", Usage: "events from this `TIME` on: " + momentFormat},
			&cli.StringFlag{Name: "until", Usage: "only events before this `TIME`"},
			&cli.StringFlag{Name: "webhook", Usage: "take this `WEBHOOK`'s event types and payload, and skip what it has delivered"},
			&cli.BoolFlag{Name: "dry-run", Usage: "list the events instead; it needs no secret"},
		),
		Action: a.replay,
	}
}

func (a *App) replay(ctx context.Context, command *cli.Command) error {
	replay, err := a.prepareReplay(ctx, command)
	if err != nil {
		return err
	}
	if gap := recovery.BeyondFeed(replay.Since, replay.Client.Now()); gap != "" {
		a.notef("%s", gap)
	}
	verb := "Replayed"
	replay.Read = func(events int) { a.progressf("Read %d events", events) }
	replay.Sent = func(_ sursa.RawEvent, number, total int) { a.progressf("Sent %d of %d events", number, total) }
	if replay.Receiver == nil {
		verb = "Would replay"
		replay.Sent = func(event sursa.RawEvent, _, _ int) { a.printf("%s", eventLine(event)) }
	}
	sent, err := replay.Run(ctx)
	if err == nil || sent > 0 {
		a.printf("%s %d events.", verb, sent)
	}
	if err == nil && sent == 0 {
		a.notef("Nothing in the feed matches, or the webhook has delivered it all. Check -since and the spelling of -events; -dry-run without -events shows what there is.")
	}
	if _, hasBegun := errors.AsType[*forward.Stopped](err); err != nil && !hasBegun {
		return advised{err, "To go on, run the same command again."}
	}
	return withWayOn(err, "To go on, run the same command with -since %s")
}

// prepareReplay checks all input before it sends a request.
func (a *App) prepareReplay(ctx context.Context, command *cli.Command) (forward.Replay, error) {
	to, toErr := a.parseForwarding(command)
	since, sinceErr := parseFlag(command, "since", duration.ParseMoment)
	until, untilErr := parseFlag(command, "until", duration.ParseMoment)
	name, nameErr := parseFlag(command, "webhook", func(name string) (string, error) { return name, checkNames(name) })
	inv, clientErr := a.inventory()
	replay := forward.Replay{Types: to.types}
	if err := cmp.Or(toErr, sinceErr, untilErr, nameErr, clientErr); err != nil {
		return replay, err
	}
	if !command.IsSet("since") {
		return replay, errors.New("say with -since where to start: " + momentFormat)
	}
	if !command.Bool("dry-run") {
		if to.target == nil {
			return replay, errNoTarget
		}
		secrets, err := a.secrets(ctx, command)
		if err == nil {
			replay.Receiver, err = a.receiver(to.target, secrets)
		}
		if err != nil {
			return replay, err
		}
	}

	client := inv.API
	replay.Client = client
	if name != "" {
		webhook, err := inv.Find(ctx, name)
		if err != nil {
			return replay, err
		}
		replay.Webhook = &webhook
	}
	replay.Since, replay.Until = client.TimeOf(ctx, since), client.TimeOf(ctx, until)
	if command.IsSet("until") && !replay.Until.After(replay.Since) {
		return replay, fmt.Errorf("-until (%s) must be later than -since (%s)", timeText(replay.Until), timeText(replay.Since))
	}
	return replay, nil
}

func eventLine(event sursa.RawEvent) string {
	return fmt.Sprintf("%s  %s  %s", timeText(event.CreatedAt), event.ID, event.Type)
}
