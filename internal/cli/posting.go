package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/forward"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// postingFlags are shared by the commands that post to a receiver.
func postingFlags(own ...cli.Flag) []cli.Flag {
	return slices.Concat([]cli.Flag{&cli.StringFlag{Name: "to", Usage: "the receiver's `URL`; nothing is posted anywhere else"}}, own, []cli.Flag{
		secretFileFlag(),
		&cli.StringSliceFlag{Name: "header", Usage: "add this `HEADER`, written \"Name: value\"; repeatable"},
		&cli.StringFlag{Name: "timeout", Value: "10s", Usage: "the `SPAN` that the receiver has to answer"},
		&cli.BoolFlag{Name: "insecure", Usage: "accept any certificate from -to, such as a self-signed one"},
	})
}

func payloadFlag() cli.Flag {
	return &cli.StringFlag{Name: "payload", Usage: "the `FORM` of events: full, or thin to leave their data out"}
}

var (
	parsePayload = oneOf("full", "thin")
	errNoTarget  = errors.New("give the receiver's URL with -to")
)

// parsePosting returns a configuration that still lacks its secrets, and whose URL is nil without -to.
func (a *App) parsePosting(command *cli.Command) (receiver.Config, error) {
	target, targetErr := parseFlag(command, "to", receiver.ParseTarget)
	timeout, timeoutErr := parseFlag(command, "timeout", duration.ParsePositive)
	config := receiver.Config{
		URL: target, Timeout: timeout, Insecure: command.Bool("insecure"),
		Clock: a.Clock, Network: a.Network, Say: func(wait string) { a.notef("%s", wait) },
	}
	apiKey, _ := sursa.ParseAPIKey(a.Getenv("SURSA_API_KEY")) // these commands may have none
	for _, text := range append(command.StringSlice("header"), command.String("to")) {
		if sursa.HoldsAPIKey(text, apiKey) {
			return config, errors.New("-header or -to holds the API key, which must never go to a receiver")
		}
	}
	for _, text := range command.StringSlice("header") {
		header, err := receiver.ParseHeader(text)
		if err != nil {
			return config, fmt.Errorf("-header: %w", err)
		}
		config.Headers = append(config.Headers, header)
	}
	return config, cmp.Or(targetErr, timeoutErr)
}

// sender is for a command that cannot do without a receiver and a secret.
func (a *App) sender(ctx context.Context, command *cli.Command) (*receiver.Sender, error) {
	config, err := a.parsePosting(command)
	if err != nil {
		return nil, err
	}
	if config.URL == nil {
		return nil, errNoTarget
	}
	if config.Secrets, err = a.secrets(ctx, command); err != nil {
		return nil, err
	}
	return receiver.NewSender(config)
}

// feedFlags are shared by replay and listen.
func feedFlags(webhookUsage string, own ...cli.Flag) []cli.Flag {
	return postingFlags(append([]cli.Flag{
		&cli.StringFlag{Name: "since", Usage: "start at this `TIME`: " + momentFormat},
		&cli.StringFlag{Name: "after", Usage: "start after the event with this `ID`; it takes the place of -since"},
		&cli.StringSliceFlag{Name: "skip", Usage: "leave out the events with these `IDS`, separated by commas"},
		eventsFlag(),
		&cli.StringFlag{Name: "webhook", Usage: webhookUsage},
		payloadFlag(),
	}, own...)...)
}

// feedInput is what those flags say.
type feedInput struct {
	since   duration.Moment
	start   forward.Position
	types   sursa.Types
	webhook string
	payload string
}

func (a *App) parseFeedFlags(command *cli.Command) (in feedInput, err error) {
	var errs [6]error
	in.since, errs[0] = parseFlag(command, "since", duration.ParseMoment)
	in.start.After, errs[1] = parseFlag(command, "after", parseEventID)
	in.start.Skip, errs[2] = parseListFlag(command, "skip", parseEventID)
	in.types, errs[3] = a.parseTypes(command)
	in.webhook, errs[4] = parseFlag(command, "webhook", parseWebhookName)
	in.payload, errs[5] = parseFlag(command, "payload", parsePayload)
	in.start.Skip = slices.Compact(slices.Sorted(slices.Values(in.start.Skip))) // going on gives them again
	return in, cmp.Or(errs[:]...)
}

// resolveFeedInput asks Sursa for the webhook and the time.
func (a *App) resolveFeedInput(ctx context.Context, inv *inventory.Inventory, in feedInput) (forward.Position, forward.Selection, error) {
	webhook, err := findIfNamed(ctx, inv, in.webhook)
	if err != nil {
		return in.start, forward.Selection{}, err
	}
	if webhook != nil {
		in.payload = cmp.Or(in.payload, strings.ToLower(webhook.Payload))
	}
	if in.start.After == "" {
		in.start.Since = inv.API.TimeOf(ctx, in.since)
	}
	if gap := recovery.BeyondFeed(in.start.Since, inv.API.Now()); gap != "" {
		a.notef("%s", gap)
	}
	return in.start, forward.Selection{Types: in.types, Webhook: webhook, IsThin: in.payload == "thin"}, nil
}

// replayCommandFor returns the command that posts some events again, as this command posted them.
// It leaves out what may hold a token: the headers, and any URL but a plain one.
func replayCommandFor(command *cli.Command, sender *receiver.Sender, isThin bool, ids ...sursa.ID) string {
	words := append([]string{"replay"}, strings.Fields(sursa.JoinIDs(ids, " "))...)
	if isThin {
		words = append(words, "-payload", "thin")
	}
	for _, name := range []string{"secret-file", "timeout"} {
		if command.IsSet(name) {
			words = append(words, "-"+name, command.String(name))
		}
	}
	if sender.Insecure {
		words = append(words, "-insecure")
	}
	if len(sender.Headers) > 0 {
		words = append(words, "-header", "HEADER")
	}
	return commandLine(append(words, "-to", shownURL(sender.URL.String()))...)
}

func eventLine(event sursa.RawEvent) string {
	return fmt.Sprintf("%s  %s  %s", timeText(event.CreatedAt), event.ID, event.Type)
}

// wayOn ends in the flags or ids, which are there to be copied.
func wayOn(command *cli.Command, stopped *forward.Stopped) string {
	advice := ""
	if stopped.MayHaveArrived {
		advice = fmt.Sprintf("The receiver got %s without answering, and going on sends it again. ", stopped.At)
	}
	if stopped.Position == nil {
		return advice + "To go on, run the same command with just these ids: " + sursa.JoinIDs(stopped.Left, " ")
	}
	return advice + "To go on, " + sameCommandFrom(command, *stopped.Position)
}

// sameCommandFrom says what to take out first, since a flag with one value may be given only once.
func sameCommandFrom(command *cli.Command, position forward.Position) string {
	flags := position.Flags()
	advice := "run the same command with " + strings.Join(flags, " ")
	if command.IsSet(strings.TrimPrefix(flags[0], "-")) {
		return "take out the old " + flags[0] + ", and " + advice
	}
	return advice
}

// hintFor says what an answer points at, or returns "".
func hintFor(answer receiver.Answer) string {
	switch {
	case answer.Failure == receiver.Untrusted:
		return "For a self-signed certificate, add -insecure."
	case answer.Failure == receiver.NotTLS:
		return "Try http:// in -to."
	case answer.RefusesSignature():
		return "It may hold another secret."
	}
	return ""
}

// refusalLine is for an event that replay or listen goes on past.
func refusalLine(event sursa.RawEvent, answer receiver.Answer) string {
	return strings.TrimSpace(fmt.Sprintf("%s  refused: the receiver %s. %s", eventLine(event), answer, hintFor(answer)))
}
