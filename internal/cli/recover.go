package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (a *App) testCommand() *cli.Command {
	return &cli.Command{
		Name:        "test",
		Usage:       "send a test event, and show the receiver's answer",
		ArgsUsage:   "WEBHOOK",
		Description: "Exits 2 unless the receiver answers 2xx.\n\n" + example("test https://hooks.example.com/sursa"),
		Action:      a.test,
	}
}

// namedWebhook finds the webhook that is a command's only argument.
func (a *App) namedWebhook(ctx context.Context, command *cli.Command) (*inventory.Inventory, sursa.Webhook, error) {
	if command.NArg() != 1 {
		return nil, sursa.Webhook{}, errors.New("name one webhook, by its id or its URL")
	}
	inv, err := a.inventory()
	if err := cmp.Or(checkNames(command.Args().First()), err); err != nil {
		return nil, sursa.Webhook{}, err
	}
	webhook, err := inv.Find(ctx, command.Args().First())
	return inv, webhook, err
}

func (a *App) test(ctx context.Context, command *cli.Command) error {
	inv, webhook, err := a.namedWebhook(ctx, command)
	if err != nil {
		return err
	}
	answer, err := recovery.Test(ctx, inv, webhook.ID)
	if err != nil {
		return err
	}
	a.printf("The receiver %s.", answer)
	if webhook.PreviousExpiresAt.Set {
		a.printf("Both secrets signed it, since an overlap is open. To know that the receiver has the new one, run `%s`.", commandLine("confirm", string(webhook.ID)))
	}
	return nil
}

func (a *App) recoverCommand() *cli.Command {
	return &cli.Command{
		Name:      "recover",
		Usage:     "after an outage, have Sursa send all that it holds",
		ArgsUsage: "WEBHOOK... | -all",
		Description: "Sends a test event, and stops if the receiver still fails. Then resumes the webhook, waits for its queue,\n" +
			"and redelivers what is exhausted. It leaves out an event that the receiver refused while it took others.\n" +
			"Exits 0 only if every event has arrived. Each run spends one of the nine attempts of the event that holds up the queue.\n\n" + example("recover -all"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "recover every webhook that has a problem or a queue"},
			&cli.StringFlag{Name: "since", DefaultText: "30d", Usage: "redeliver what was exhausted from this `TIME`: " + momentFormat},
			ignoreFlag(),
			&cli.StringFlag{Name: "event", Usage: "redeliver just the event with this `ID`, whatever became of it"},
			&cli.BoolFlag{Name: "dry-run", Usage: "only say what would be done"},
		},
		Action: a.recover,
	}
}

func (a *App) recover(ctx context.Context, command *cli.Command) error {
	names := command.Args().Slice()
	if command.Bool("all") == (len(names) > 0) {
		return errors.New("either name webhooks, by id or URL, or give -all")
	}
	if command.Bool("all") && command.IsSet("event") {
		return errors.New("with -event, name the webhook instead of giving -all")
	}
	since, sinceErr := parseFlag(command, "since", duration.ParseMoment)
	event, eventErr := parseFlag(command, "event", parseEventID)
	ignore, ignoreErr := parseListFlag(command, "ignore", sursa.ParseID)
	inv, invErr := a.inventory()
	if err := cmp.Or(sinceErr, eventErr, ignoreErr, checkNames(names...), invErr); err != nil {
		return err
	}

	work := recovery.Recovery{Inventory: inv, Rules: recovery.Rules{Since: since, IgnoreWebhooks: ignore, IgnoreEvents: ignore}, EventID: event}
	report := a.fleet(inv, work.Rules).ToRecover(ctx, names)
	if len(report.Rows) == 0 && report.ListErr == nil {
		a.printf("No webhook needs recovering.")
		return nil
	}
	failures := report.Each(func(found recovery.Health) error {
		err := a.recoverOne(ctx, found, work, command.Bool("dry-run"))
		if err != nil && ctx.Err() == nil {
			a.printNotRecovered(found.Webhook.ID, err)
		}
		return err
	})
	return summarise(ctx, append(failures, report.ListErr))
}

func (a *App) recoverOne(ctx context.Context, found recovery.Health, work recovery.Recovery, isDryRun bool) error {
	id := found.Webhook.ID
	work.Say = func(progress string) { a.printf("Webhook %s: %s.", id, progress) }
	var pace estimate
	work.Count = func(t recovery.Tally) {
		a.progressf("Webhook %s: %d of %d deliveries have arrived%s", id, t.Arrived, t.Total, pace.timeLeft(a.Clock.Now(), t.Arrived, t.Total))
	}
	plan, err := work.Plan(ctx, found)
	if err != nil {
		return err
	}
	if !isDryRun {
		return plan.Run(ctx)
	}
	for _, step := range plan.Steps {
		work.Say("Would " + step.String())
	}
	plan.SayIfOlderMayBeLost()
	return nil
}

func (a *App) printNotRecovered(id sursa.ID, err error) {
	lines := []string{err.Error()}
	if bad, isBad := errors.AsType[*recovery.BadAnswer](err); isBad {
		lines = bad.Sentences(wordRemedy)
	}
	lines[0] = fmt.Sprintf("Webhook %s is not recovered: %s", id, lines[0])
	a.printLines(lines...)
}

// summarise lets an API failure (exit 1) outrank a receiver failure (exit 2).
func summarise(ctx context.Context, failures []error) error {
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) == 0 {
		return nil
	}
	const advice = "Run the same command again to go on. Sursa keeps sending what it has queued."
	if ctx.Err() != nil {
		return advised{ctx.Err(), advice}
	}
	for _, err := range failures {
		if _, isBad := errors.AsType[*recovery.BadAnswer](err); isBad {
			continue
		}
		if sursa.MayPass(err) {
			return advised{err, advice}
		}
		return err
	}
	return errReported
}
