package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/conformance"
	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (a *App) conformanceCommand() *cli.Command {
	return &cli.Command{
		Name:  "conformance",
		Usage: "check the provider's assumptions about Sursa's API",
		Description: "Runs one check per assumption, against a sandbox unless -live is given. It changes only webhooks\n" +
			"that it creates, and deletes them. Exits 2 if an assumption is broken.\n\n" +
			example("conformance -live -receiver https://hooks.example.com/conformance"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "live", Usage: "run against SURSA_ENDPOINT, or else the real service"},
			&cli.StringFlag{Name: "receiver", Usage: "with -live: an https `URL` of yours that may get your organisation's card events"},
			&cli.StringFlag{Name: "wait", Value: "2m", Usage: "with -live: the `SPAN` to wait for a real delivery"},
		},
		Action: a.conformance,
	}
}

func (a *App) conformance(ctx context.Context, command *cli.Command) error {
	target, err := a.conformanceTarget(ctx, command)
	if err != nil {
		return err
	}
	defer target.Close()
	results := conformance.Run(ctx, target, func(name string) { a.progressf("Checking %s", name) })
	a.endProgress()

	shown := a.newTable(a.Clock.Now(), "ASSUMPTION", "RESULT", "NOTE")
	var verdict error
	for _, result := range results {
		shown.add(result.Verdict == conformance.Broken, result.Name, string(result.Verdict), result.Note)
		if result.Verdict == conformance.Broken {
			verdict = badAnswer("some assumptions are broken, so please report this table")
		}
	}
	a.printTable(shown)
	return cmp.Or(ctx.Err(), verdict)
}

func (a *App) conformanceTarget(ctx context.Context, command *cli.Command) (conformance.Target, error) {
	wait, err := parseFlag(command, "wait", duration.Parse)
	if err := cmp.Or(noArguments(command), err); err != nil {
		return conformance.Target{}, err
	}
	receiver := strings.TrimSpace(command.String("receiver"))
	if !command.Bool("live") {
		if receiver != "" {
			return conformance.Target{}, errors.New("-receiver needs -live")
		}
		a.printf("Checking the sandbox, which says nothing about the real service.")
		return conformance.SandboxTarget(sandbox.Options{}), nil
	}
	if err := sursa.CheckWebhookURL(receiver); err != nil {
		return conformance.Target{}, fmt.Errorf("-live needs -receiver, a URL of your own: %w", err)
	}
	endpoint, apiKey, err := a.apiSettings()
	if err == nil {
		err = a.checkAccess(ctx)
	}
	if err != nil {
		return conformance.Target{}, err
	}
	a.printf("Checking %s", endpoint)
	return conformance.Target{
		Endpoint: endpoint, APIKey: apiKey, Receiver: receiver, DeliveryWait: wait, Clock: a.Clock,
		CauseEvent: func() { a.notef("Publish or update a card within %s, so that there is a delivery to look at.", wait) },
	}, nil
}

// checkAccess keeps a wrong key or endpoint from passing for broken assumptions. The feed is documented.
func (a *App) checkAccess(ctx context.Context) error {
	inv, err := a.inventory()
	if err != nil {
		return err
	}
	_, err = inv.API.Events(ctx, sursa.EventFilter{Limit: 1})
	if _, isForTheChecks := errors.AsType[*sursa.ShapeError](err); isForTheChecks {
		return nil
	}
	return err
}
