package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func (a *App) verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check the signature of a saved request",
		ArgsUsage: "[FILE]",
		Description: "FILE, or else standard input, is a saved HTTP request of up to 16 MiB: headers, an empty line and the body.\n" +
			"It may also be the JSON that a gateway, a load balancer, webhook.site or ngrok keeps, or a HAR file.\n" +
			"It says which format and secret matched, or why none did, and then exits 2. It calls nothing.\n\n" +
			example("verify request.txt -secret-file secret.txt -at 2027-01-15T08:00:00Z"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "body", Usage: "take the body from this `FILE`, byte for byte, and only headers from the other"},
			&cli.StringFlag{Name: "at", DefaultText: "now", Usage: "the `TIME` when the request arrived: " + momentFormat},
			secretFileFlag(),
		},
		Action: a.verify,
	}
}

func (a *App) verify(ctx context.Context, command *cli.Command) error {
	if command.NArg() > 1 {
		return errors.New("name one file; a body that is saved on its own goes in -body")
	}
	at, atErr := parseFlag(command, "at", duration.ParseMoment)
	secrets, secretsErr := a.secrets(ctx, command)
	if err := cmp.Or(atErr, secretsErr); err != nil {
		return err
	}
	keyring, err := verify.NewKeyring(secrets...)
	if err != nil {
		return err
	}
	request, err := a.readRequest(ctx, command)
	if err != nil {
		return err
	}

	now := a.Clock.Now()
	matches, err := keyring.Examine(request, cmp.Or(at.Time(now), now))
	for _, match := range matches {
		a.printf("%s matches secret %d of %d, and was made at %s.", match.Header, match.Secret, len(secrets), timeText(match.SignedAt))
	}
	for _, name := range verify.SignatureHeaders {
		isMatched := slices.ContainsFunc(matches, func(match verify.Match) bool { return match.Header == name })
		if len(matches) > 0 && !isMatched && request.Header.Get(name) != "" {
			a.printf("%s does not match, so a receiver that checks only that one refuses. A header that it covers may have changed.", name)
		}
	}
	if err == nil {
		a.printf("The request is genuine.")
		return nil
	}
	a.printf("The request does not verify: %s.", err)
	if errors.Is(err, verify.ErrTimestamp) && len(matches) > 0 {
		a.printf("If it is a saved one, give the time when it arrived, as in -at %s", timeText(matches[0].SignedAt))
	}
	return errReported
}

func (a *App) readRequest(ctx context.Context, command *cli.Command) (verify.SavedRequest, error) {
	text, err := a.readText(ctx, cmp.Or(command.Args().First(), "-"), maxRequestBytes)
	if err != nil {
		return verify.SavedRequest{}, err
	}
	if !command.IsSet("body") {
		return verify.ParseRequest(text)
	}
	body, err := a.readBytes(ctx, command.String("body"), maxRequestBytes)
	if err != nil {
		return verify.SavedRequest{}, fmt.Errorf("-body: %w", err)
	}
	return verify.ParseHeaders(text, body)
}
