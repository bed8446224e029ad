package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

var story = []struct {
	narration string
	play      func(context.Context, *stage) error
}{
	{"Build the provider, then start the sandbox and the example receiver.", setUp},
	{"Create a webhook and its secret, store the secret, and confirm that the receiver has it.", create},
	{"Publish an event. The receiver checks its signature and stores it.", deliver},
	{"A week later, rotate by changing a trigger. The receiver lags, so the confirmation fails, and nothing is revoked.", rotate},
	{"The receiver catches up. The next apply confirms that, and only then revokes the old secret.", confirmAndRevoke},
	{"Someone restores the receiver's old secret from a backup. It now refuses deliveries.", goBack},
	{"The outage shows after that one failed attempt, in a plan and without Terraform.", noticeOutage},
	{"Nobody looks for four days, so Sursa gives up on one event and pauses. Then the receiver is fixed, and one command repairs it all.", repair},
	{"Import a webhook that was made outside Terraform, by its URL.", adopt},
	{"Plan again: nothing is left to change.", planNothing},
	{"Destroy everything.", destroy},
}

func create(ctx context.Context, s *stage) error {
	if err := s.addFile("main.tf"); err != nil {
		return err
	}
	if err := s.terraform(ctx, "successfully initialized", "init"); err != nil {
		return err
	}
	return s.terraform(ctx, "5 added", "apply", "-auto-approve")
}

func deliver(ctx context.Context, s *stage) error {
	id, err := s.publish(ctx)
	if err != nil {
		return err
	}
	return s.expectStored(ctx, id)
}

func rotate(ctx context.Context, s *stage) (err error) {
	const assignment = `rotation = "second"`
	fmt.Println("   terraform.tfvars:", assignment)
	s.oldSecret, err = os.ReadFile(s.storeFile())
	if err := errors.Join(err, s.advance(ctx, "7d"), s.cli.Write("terraform.tfvars", assignment)); err != nil {
		return err
	}
	return s.withOldSecret(func() error {
		if err := s.terraform(ctx, "Error: The receiver of webhook", "apply", "-auto-approve"); err != nil {
			return err
		}
		fmt.Println("   Deliveries still arrive, since the old secret signs too:")
		return deliver(ctx, s)
	})
}

func confirmAndRevoke(ctx context.Context, s *stage) error {
	if err := s.terraform(ctx, "1 added, 1 changed", "apply", "-auto-approve"); err != nil {
		return err
	}
	return deliver(ctx, s)
}

func goBack(ctx context.Context, s *stage) error {
	return s.withOldSecret(func() error { return miss(ctx, s) })
}

func miss(ctx context.Context, s *stage) error {
	id, err := s.publish(ctx)
	if err != nil {
		return err
	}
	if s.expectStored(ctx, id) == nil {
		return errors.New("the old secret still verifies")
	}
	s.missedEvents = append(s.missedEvents, id)
	return nil
}

func noticeOutage(ctx context.Context, s *stage) error {
	if err := s.terraform(ctx, "Deliveries to the receiver are failing", "plan"); err != nil {
		return err
	}
	return s.command(ctx, 2, "status")
}

func repair(ctx context.Context, s *stage) error {
	if err := s.withOldSecret(func() error { return errors.Join(miss(ctx, s), s.advance(ctx, "4d")) }); err != nil {
		return err
	}
	if err := s.command(ctx, 0, "recover", "-all"); err != nil {
		return err
	}
	for _, id := range s.missedEvents {
		if err := s.expectStored(ctx, id); err != nil {
			return err
		}
	}
	return s.command(ctx, 0, "status")
}

func adopt(ctx context.Context, s *stage) error {
	outside := sursa.Settings{URL: "https://audit.example.com/sursa", Events: []string{"card.archived"}, Payload: "full"}
	if _, err := s.newClient().CreateWebhook(ctx, outside); err != nil {
		return err
	}
	if err := s.addFile("adopt/adopt.tf"); err != nil {
		return err
	}
	return s.terraform(ctx, "1 imported, 0 added, 0 changed", "apply", "-auto-approve")
}

func planNothing(ctx context.Context, s *stage) error {
	return s.terraform(ctx, "No changes", "plan", "-detailed-exitcode")
}

func destroy(ctx context.Context, s *stage) error {
	if err := s.terraform(ctx, "6 destroyed", "destroy", "-auto-approve"); err != nil {
		return err
	}
	left, err := s.newClient().Webhooks(ctx)
	if len(left) > 0 {
		return fmt.Errorf("%d webhooks are left", len(left))
	}
	return err
}
