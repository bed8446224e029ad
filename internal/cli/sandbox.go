package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func (a *App) sandboxCommand() *cli.Command {
	return &cli.Command{
		Name:  "sandbox",
		Usage: "run an in-memory stand-in for Sursa",
		Description: "Serves Sursa's webhook API, delivery included. Two more calls control it:\n" +
			`  POST /_sandbox/events {"type": "card.published", "data": {}}  publishes an event` + "\n" +
			`  POST /_sandbox/clock  {"advance": "25h"}                      moves time on` + "\n\n" +
			"With -play, it differs in these ways:\n" + describeWays() + "\n" +
			example("sandbox -forward hooks.example.com=http://127.0.0.1:8080"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "listen", Value: "127.0.0.1:8787", Usage: "the `ADDRESS` to listen on"},
			&cli.StringFlag{Name: "api-key", DefaultText: "random", Usage: "the `KEY` to accept"},
			&cli.StringSliceFlag{Name: "forward", Usage: "send deliveries for https://HOST/path to URL/path, given as `HOST=URL`"},
			&cli.StringFlag{Name: "latency", Usage: "a `DELAY` for every API request, such as 100ms"},
			&cli.IntFlag{Name: "rate-limit", DefaultText: "unlimited", Usage: "API `REQUESTS` per second before 429"},
			&cli.StringSliceFlag{Name: "play", Usage: "differ in these `WAYS`, separated by commas"},
			&cli.BoolFlag{Name: "second-organisation", Usage: "hold another organisation too, and print its key"},
		},
		Action: a.sandbox,
	}
}

func (a *App) sandboxOptions(command *cli.Command) (sandbox.Options, error) {
	// Ids differ from run to run, so that state from an earlier run cannot mistake anything here for its own.
	started := a.Clock.Now().UnixMilli()
	options := sandbox.Options{FirstID: started, FirstOrgID: started, Log: a.Stdout, RateLimit: command.Int("rate-limit")}
	if options.RateLimit < 0 {
		return options, errors.New("-rate-limit must not be negative")
	}
	for _, forward := range command.StringSlice("forward") {
		if err := options.AddForward(forward); err != nil {
			return options, fmt.Errorf("-forward: %w", err)
		}
	}
	if err := options.Enable(strings.Join(command.StringSlice("play"), ",")); err != nil {
		return options, fmt.Errorf("-play: %w", err)
	}
	var keyErr, latencyErr error
	options.APIKey, keyErr = parseFlag(command, "api-key", sandbox.ParseAPIKey)
	options.Latency, latencyErr = parseFlag(command, "latency", duration.Parse)
	return options, cmp.Or(noArguments(command), keyErr, latencyErr)
}

func (a *App) sandbox(ctx context.Context, command *cli.Command) error {
	options, err := a.sandboxOptions(command)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", strings.TrimSpace(command.String("listen")))
	if err != nil {
		return fmt.Errorf("%w; choose another HOST:PORT with -listen", err)
	}
	server := sandbox.New(options)
	defer server.Close()
	listening, err := server.Listen(listener)
	if err != nil {
		return err
	}
	defer listening.Close()

	a.printf("export SURSA_ENDPOINT=%s", listening.Endpoint)
	a.printf("export SURSA_API_KEY=%s", server.APIKey())
	if listening.Certificate != nil {
		name, err := writeTemporary("sursa-sandbox-*.pem", listening.Certificate)
		if err != nil {
			return err
		}
		defer os.Remove(name)
		a.printf("export SSL_CERT_FILE=%s", name)
	}
	if command.Bool("second-organisation") {
		a.printf("# The second organisation's key: %s", server.AddOrganisation().APIKey())
	}
	select {
	case <-ctx.Done():
		return nil
	case err := <-listening.Done:
		return err
	}
}

func writeTemporary(pattern string, content []byte) (name string, err error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	return file.Name(), errors.Join(err, file.Close())
}

func describeWays() (lines string) {
	for _, name := range sandbox.VariationNames() {
		lines += fmt.Sprintf("  %-29s %s\n", name, sandbox.Meaning(name))
	}
	return lines
}
