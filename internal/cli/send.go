package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// maxDataBytes is more than a receiver has to take.
const maxDataBytes = 4 << 20

func (a *App) sendCommand() *cli.Command {
	return &cli.Command{
		Name:      "send",
		Usage:     "post one made-up event to a receiver",
		ArgsUsage: "TYPE",
		Description: "The event has a delivery's whole shape and headers, and is no test event, so the receiver acts on it.\n" +
			"Exits 2 unless the receiver answers 2xx. It needs no API key.\n\n" + example("send card.published -to http://localhost:8080 -data card.json"),
		Flags: postingFlags(
			&cli.StringFlag{Name: "data", Usage: "take the event's data from this JSON `FILE` of up to 4 MiB, or from standard input for -"},
			payloadFlag(),
			&cli.StringFlag{Name: "id", DefaultText: "a new one", Usage: "the event's `ID`; give one twice to try a duplicate"},
			&cli.StringFlag{Name: "object", DefaultText: "that in the data, or one that cannot exist", Usage: "the `ID` of the object that it is about"},
			&cli.StringFlag{Name: "sequence", DefaultText: "1", Usage: "its `NUMBER` in the webhook's order"},
			&cli.StringFlag{Name: "created-at", DefaultText: "the present", Usage: "its `TIME`: " + momentFormat},
		),
		Action: a.send,
	}
}

func (a *App) send(ctx context.Context, command *cli.Command) error {
	event, err := a.madeUpEvent(ctx, command)
	if err != nil {
		return err
	}
	sender, err := a.sender(ctx, command)
	if err != nil {
		return err
	}
	id, answer := sender.SendMadeUp(ctx, event)
	if !answer.Accepted() {
		return cmp.Or[error](ctx.Err(), &receiver.NotAcceptedError{EventID: string(id), Answer: answer})
	}
	a.printf("Sent %s %s. The receiver %s.", event.Type, id, answer)
	if answer.Body != "" {
		a.printf("  %s", answer.Body)
	}
	return nil
}

func (a *App) madeUpEvent(ctx context.Context, command *cli.Command) (receiver.MadeUp, error) {
	if command.NArg() != 1 {
		return receiver.MadeUp{}, errors.New("name one event type, such as card.published")
	}
	eventType, err := a.parseType(command.Args().First())
	if strings.Contains(string(eventType), "*") {
		err = fmt.Errorf("%q is a pattern; name one event type, such as card.published", eventType)
	}
	payload, payloadErr := parseFlag(command, "payload", parsePayload)
	id, idErr := parseFlag(command, "id", parseEventID)
	object, objectErr := parseFlag(command, "object", sursa.ParseID)
	sequence, sequenceErr := parseFlag(command, "sequence", parseSequence)
	createdAt, createdErr := parseFlag(command, "created-at", duration.ParseMoment)
	event := receiver.MadeUp{
		Type: string(eventType), IsThin: payload == "thin",
		ID: id, ObjectID: string(object), Sequence: sequence, CreatedAt: createdAt.Time(a.Clock.Now()),
	}
	if err := cmp.Or(err, payloadErr, idErr, objectErr, sequenceErr, createdErr); err != nil || !command.IsSet("data") {
		return event, err
	}
	text, err := a.readText(ctx, command.String("data"), maxDataBytes)
	if err == nil {
		event.Data, err = receiver.ParseData(text)
	}
	if err != nil {
		return event, fmt.Errorf("-data: %w", err)
	}
	if event.NamesTwoObjects() {
		return event, errors.New("-object is not the object that -data names; give just one of them")
	}
	return event, nil
}

func parseSequence(text string) (int64, error) {
	sequence, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || sequence < 1 {
		return 0, fmt.Errorf("%.40q is not a whole number from 1 up", text)
	}
	return sequence, nil
}
