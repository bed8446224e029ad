package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/receiver"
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
		Flags:  postingFlags(&cli.StringFlag{Name: "data", Usage: "take the event's data from this JSON `FILE` of up to 4 MiB, or from standard input for -"}, payloadFlag()),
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
	event := receiver.MadeUp{Type: string(eventType), IsThin: payload == "thin"}
	if err := cmp.Or(err, payloadErr); err != nil || !command.IsSet("data") {
		return event, err
	}
	text, err := a.readText(ctx, command.String("data"), maxDataBytes)
	if err == nil {
		event.Data, err = receiver.ParseData(text)
	}
	if err != nil {
		return event, fmt.Errorf("-data: %w", err)
	}
	return event, nil
}
