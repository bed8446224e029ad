package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/forward"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (a *App) replayCommand() *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "post past events from the feed to a receiver",
		ArgsUsage: "[EVENT_ID...]",
		Description: "Signs each event as Sursa would, and posts it, oldest first and one at a time. This reaches events from\n" +
			"while a webhook was disabled, deleted or not there yet. The feed goes back 30 days. At an event that\n" +
			"the receiver refuses it stops, exits 2 and says how to go on exactly there.\n\n" +
			example("replay -since 3d -webhook 1001 -to https://hooks.example.com/sursa -secret-file secret.txt"),
		Flags: feedFlags("take this `WEBHOOK`'s event types and payload, and skip what it has delivered",
			&cli.StringFlag{Name: "until", Usage: "only events before this `TIME`"},
			&cli.BoolFlag{Name: "include-delivered", Usage: "with -webhook, also send what it has delivered"},
			&cli.BoolFlag{Name: "keep-going", Usage: "go on past refused events, list them, and exit 2"},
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
	sent := 0
	var refused []sursa.ID
	var pace estimate
	replay.Read = func(events int) { a.progressf("Read %s", count(events, "event")) }
	replay.Finished = func(event sursa.RawEvent, answer receiver.Answer, number, total int) {
		switch {
		case replay.Sender == nil:
			sent++
			a.printf("%s", eventLine(event))
		case answer.Accepted():
			sent++
			a.progressf("Sent %d of %d events%s", number, total, pace.timeLeft(a.Clock.Now(), number, total))
		default:
			refused = append(refused, event.ID)
			a.printf("%s", refusalLine(event, answer))
		}
	}
	end, err := replay.Run(ctx)

	if replay.Sender == nil && err == nil {
		a.printf("Would replay %s.", count(sent, "event"))
	} else if replay.Sender != nil && (err == nil || sent > 0) {
		a.printf("Replayed %s.", count(sent, "event"))
	}
	if len(refused) > 0 {
		a.printf("The receiver refused %s. Once that is fixed, run `%s`.",
			count(len(refused), "event"), replayCommandFor(command, replay.Sender, replay.IsThin, refused...))
		err = cmp.Or[error](err, errReported)
	}
	if err == nil && sent == 0 {
		a.notef("Nothing in the feed matches, or the webhook has delivered it all. `%s` shows what there is.", commandLine("events"))
	}
	if end != nil && replay.Sender != nil && sent+len(refused) > 0 {
		a.notef("To send only what comes after these, %s", sameCommandFrom(command, *end))
	}
	return withWayOn(command, err)
}

// withWayOn adds to an error how to go on exactly where replay stopped.
func withWayOn(command *cli.Command, err error) error {
	stopped, isStopped := errors.AsType[*forward.Stopped](err)
	if !isStopped || !sursa.MayPass(err) {
		return err
	}
	if stopped.IsRefusal {
		return advised{err, "To pass over refused events, add -keep-going. " + wayOn(command, stopped)}
	}
	return advised{err, wayOn(command, stopped)}
}

// prepareReplay checks all input before it sends a request.
func (a *App) prepareReplay(ctx context.Context, command *cli.Command) (forward.Replay, error) {
	in, inErr := a.parseFeedFlags(command)
	until, untilErr := parseFlag(command, "until", duration.ParseMoment)
	ids, idsErr := eventArguments(command)
	_, postingErr := a.parsePosting(command)
	inv, invErr := a.inventory()
	replay := forward.Replay{IDs: ids, IncludeDelivered: command.Bool("include-delivered"), KeepGoing: command.Bool("keep-going")}
	err := cmp.Or(inErr, untilErr, idsErr, postingErr, invErr, checkReplayFlags(command))
	if err == nil && !command.Bool("dry-run") {
		replay.Sender, err = a.sender(ctx, command)
	}
	if err == nil {
		replay.Start, replay.Selection, err = a.resolveFeedInput(ctx, inv, in)
	}
	if err != nil {
		return replay, err
	}
	replay.Client = inv.API
	replay.Until = inv.API.TimeOf(ctx, until)
	if command.IsSet("until") && !replay.Until.After(replay.Start.Since) {
		return replay, fmt.Errorf("-until (%s) must be later than -since (%s)", timeText(replay.Until), timeText(replay.Start.Since))
	}
	return replay, nil
}

func checkReplayFlags(command *cli.Command) error {
	selectors := []string{"since", "after", "until", "events", "skip"}
	switch i := slices.IndexFunc(selectors, command.IsSet); {
	case command.Args().Present() && i >= 0:
		return fmt.Errorf("either name events, or choose them with -%s", selectors[i])
	case !command.Args().Present() && !command.IsSet("since") && !command.IsSet("after"):
		return errors.New("say with -since or -after where to start, or name events by id")
	case command.Bool("include-delivered") && !command.IsSet("webhook"):
		return errors.New("-include-delivered needs -webhook; without that, nothing is left out anyway")
	}
	return nil
}
