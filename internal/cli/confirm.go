package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func (a *App) confirmCommand() *cli.Command {
	return &cli.Command{
		Name:      "confirm",
		Usage:     "ask a webhook's receiver whether it holds a secret",
		ArgsUsage: "WEBHOOK",
		Description: "Posts test events that are signed with that secret alone, and two forged ones, to the webhook's URL or to -to.\n" +
			"Exits 0 if the receiver holds the secret, 2 if it refuses every event with it, and 1 if it cannot tell,\n" +
			"as when only some replicas hold it.\n\n" + example("confirm 1001 -secret-file secret.txt"),
		Flags:  postingFlags(&cli.StringFlag{Name: "wait", Value: "2m", Usage: "the `SPAN` that the receiver has to pick the secret up"}),
		Action: a.confirm,
	}
}

func (a *App) confirm(ctx context.Context, command *cli.Command) error {
	wait, waitErr := parseFlag(command, "wait", duration.Parse)
	posting, postingErr := a.parsePosting(command)
	if err := cmp.Or(waitErr, postingErr); err != nil {
		return err
	}
	secret, err := a.secretToConfirm(ctx, command)
	if err != nil {
		return err
	}
	posting.Secrets = []string{secret}
	inv, webhook, err := a.namedWebhook(ctx, command)
	if err != nil {
		return err
	}
	if posting.URL == nil {
		if posting.URL, err = receiver.TargetOf(webhook, nil); err != nil {
			return err
		}
	}

	host := sursa.Host(posting.URL.String())
	var announced receiver.Outcome
	found, err := receiver.Confirm(ctx, posting, wait, func(soFar receiver.Confirmation) {
		if soFar.Outcome != announced && wait > 0 {
			announced = soFar.Outcome
			a.notef("The receiver at %s %s. Asking again, for %s in all (-wait).", host, soFar.Last, duration.SpanText(wait))
		}
	})
	if err != nil {
		return err
	}
	if found.Outcome == receiver.Confirmed {
		a.printf("The receiver at %s %s.", host, found)
		return nil
	}

	live, _ := inv.Fresh(ctx, inventory.JustWritten(webhook.ID), inventory.AnyVersion) // without a read, the overlap's end is unknown
	if found.Outcome != receiver.Refused {
		cause := fmt.Errorf("cannot tell, since the receiver at %s %s", host, found)
		return advised{cause, adviceForUnconfirmed(found) + " " + live.DescribeOverlap()}
	}
	a.printf("The receiver at %s %s.", host, found)
	a.printf("If it should hold this secret, check its secret store, and have it read that again. %s", live.DescribeOverlap())
	return errReported
}

func (a *App) secretToConfirm(ctx context.Context, command *cli.Command) (string, error) {
	secrets, err := a.secrets(ctx, command)
	if err != nil {
		return "", err
	}
	secrets = slices.Compact(secrets)
	if len(secrets) > 1 {
		return "", fmt.Errorf("there are %d secrets, and %w", len(secrets), receiver.ErrSeveralSecrets)
	}
	return verify.RealSecret(secrets[0])
}

func adviceForUnconfirmed(found receiver.Confirmation) string {
	switch found.Outcome {
	case receiver.Mixed:
		return "Have every replica read the secret store again."
	case receiver.AcceptsAnything:
		return "Have it verify every request, test events too; check says what else it lacks."
	case receiver.ForgeryUnjudged:
		return "Have it answer 401 to a wrong signature."
	case receiver.NotReached:
		return cmp.Or(hintFor(found.Last), "See that it is up and lets these requests through, or give -to an address that this machine can reach.")
	}
	return "Check the address. If a gateway stands before the receiver, give its token with -header."
}
