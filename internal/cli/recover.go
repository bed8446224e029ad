package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v3"
	"golang.org/x/sync/errgroup"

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

func (a *App) test(ctx context.Context, command *cli.Command) error {
	if command.NArg() != 1 {
		return errors.New("name one webhook, by its id or its URL")
	}
	inv, err := a.inventory()
	if err := cmp.Or(checkNames(command.Args().First()), err); err != nil {
		return err
	}
	webhook, err := inv.Find(ctx, command.Args().First())
	if err != nil {
		return err
	}
	answer, err := recovery.Test(ctx, inv, webhook.ID)
	if err == nil {
		a.printf("%s.", answer)
	}
	return err
}

func (a *App) recoverCommand() *cli.Command {
	return &cli.Command{
		Name:      "recover",
		Usage:     "after an outage, have Sursa send all that it holds",
		ArgsUsage: "WEBHOOK... | -all",
		Description: "Sends a test event, and stops if the receiver still fails. Then resumes the webhook, redelivers\n" +
			"what is exhausted, oldest first, and waits for the queue. Running it twice is harmless.\n\n" + example("recover -all"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "recover every webhook that is not healthy"},
			&cli.StringFlag{Name: "since", DefaultText: "30d", Usage: "redeliver what was exhausted from this `TIME`: " + momentFormat},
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
	since, sinceErr := parseFlag(command, "since", duration.ParseMoment)
	inv, clientErr := a.inventory()
	if err := cmp.Or(sinceErr, checkNames(names...), clientErr); err != nil {
		return err
	}
	since = cmp.Or(since, duration.Moment{Ago: recovery.RecoverWindow})
	webhooks, err := a.webhooksToRecover(ctx, inv, names, since)
	if err != nil {
		return err
	}
	if len(webhooks) == 0 {
		a.printf("No webhook needs recovering.")
		return nil
	}

	failures := make([]error, len(webhooks))
	var workers errgroup.Group
	workers.SetLimit(recovery.Parallelism)
	for i, webhook := range webhooks {
		workers.Go(func() error {
			failures[i] = a.recoverOne(ctx, recovery.Recovery{Inventory: inv, Webhook: webhook, Since: since, DryRun: command.Bool("dry-run")})
			return nil
		})
	}
	_ = workers.Wait() // one webhook's failure must not stop the others
	return summarise(ctx, failures)
}

func (a *App) webhooksToRecover(ctx context.Context, inv *inventory.Inventory, names []string, since duration.Moment) ([]sursa.Webhook, error) {
	if len(names) > 0 {
		return recovery.FindAll(ctx, inv, names)
	}
	all, err := a.check(ctx, inv, nil, since)
	var webhooks []sursa.Webhook
	for _, health := range all {
		if !health.Healthy() || health.Truncated { // an exhausted delivery may lie beyond what was read
			webhooks = append(webhooks, health.Webhook)
		}
	}
	return webhooks, err
}

func (a *App) recoverOne(ctx context.Context, work recovery.Recovery) error {
	id := work.Webhook.ID
	work.Say = func(step string) { a.printf("Webhook %s: %s.", id, step) }
	work.Count = func(arrived, total int) {
		a.progressf("Webhook %s: %d of %d deliveries have arrived", id, arrived, total)
	}
	err := work.Run(ctx)
	if err != nil && ctx.Err() == nil {
		a.printf("Webhook %s is not recovered: %s", id, err)
	}
	return err
}

// summarise gives no answer precedence over a bad one.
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
		if _, isBad := errors.AsType[*recovery.BadAnswer](err); !isBad {
			return advised{err, advice}
		}
	}
	return errReported
}
