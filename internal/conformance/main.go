// Conformance checks each assumption that the provider makes about Sursa's API, and prints which hold.
//
// By default it runs against the sandbox. With -live it runs against SURSA_ENDPOINT, or else
// the real service, using SURSA_API_KEY. It changes only webhooks that it creates, and deletes them.
// It speaks plain HTTP, so that it shares no mistake with the provider's client.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func main() {
	live := flag.Bool("live", false, "run against SURSA_ENDPOINT, or else the real service")
	receiver := flag.String("receiver", "", "with -live: an https URL of yours that may get your organisation's card events")
	wait := flag.Duration("wait", 2*time.Minute, "with -live: how long to wait for a real delivery")
	flag.Parse()
	if err := run(*live, *receiver, *wait); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(live bool, receiver string, wait time.Duration) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if !live {
		if receiver != "" {
			return errors.New("-receiver needs -live")
		}
		service, closeSandbox := sandboxTarget(sandbox.New(sandbox.Options{}))
		defer closeSandbox()
		fmt.Println("Checking the sandbox, which says nothing about the real service.")
		return report(os.Stdout, runChecks(ctx, service, checks))
	}
	service, err := liveTarget(receiver, wait)
	if err != nil {
		return err
	}
	fmt.Println("Checking", service.endpoint)
	return report(os.Stdout, runChecks(ctx, service, checks))
}

// target is the service under test.
type target struct {
	endpoint, apiKey, receiver string
	causeEvent                 func()
	deliveryWait               time.Duration
}

func sandboxTarget(server *sandbox.Server) (service target, closeAll func()) {
	api := httptest.NewServer(server)
	publish := func() {
		server.Publish(sandbox.Event{Type: "card.published"})
		server.Advance(time.Second)
	}
	publish()
	publish()
	return target{endpoint: api.URL, apiKey: server.APIKey(), receiver: "https://hooks.example.com/conformance", causeEvent: publish},
		func() { server.Close(); api.Close() }
}

func liveTarget(receiver string, wait time.Duration) (target, error) {
	if err := sursa.CheckWebhookURL(receiver); err != nil {
		return target{}, fmt.Errorf("-live needs -receiver, a URL of your own: %w", err)
	}
	endpoint, err := sursa.ParseEndpoint(cmp.Or(os.Getenv("SURSA_ENDPOINT"), sursa.DefaultEndpoint))
	if err != nil {
		return target{}, fmt.Errorf("SURSA_ENDPOINT: %w", err)
	}
	apiKey, err := sursa.ParseAPIKey(os.Getenv("SURSA_API_KEY"))
	if err != nil || apiKey == "" {
		return target{}, errors.Join(errors.New("-live needs a key in SURSA_API_KEY"), err)
	}
	return target{endpoint: endpoint, apiKey: apiKey, receiver: strings.TrimSpace(receiver), deliveryWait: wait, causeEvent: func() {
		fmt.Printf("Publish or update a card within %s, so that there is a delivery to look at.\n", wait)
	}}, nil
}

func report(out io.Writer, results []result) error {
	var err error
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ASSUMPTION\tRESULT\tNOTE")
	for _, r := range results {
		fmt.Fprintf(table, "%s\t%s\t%s\n", r.name, r.verdict, r.note)
		if r.verdict == broken {
			err = errors.New("some assumptions are broken")
		}
	}
	return errors.Join(table.Flush(), err)
}
