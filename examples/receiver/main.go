// Receiver is a small Sursa webhook receiver to copy and adapt.
//
// It verifies each delivery, stores the event as <id>.json before it answers, and skips duplicates.
// Under objects/ it keeps the newest event about each card. It reads its secret file on every request,
// so a rotation needs no restart.
// With SURSA_API_KEY set, it also reads the event feed on a schedule and stores what it missed.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// safeEndpoint keeps the API key off unencrypted networks.
var safeEndpoint = regexp.MustCompile(`(?i)^(https://|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(/|$))`)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	listen := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	secretFile := flag.String("secret-file", "secret.txt", "the file with the signing secret, or several, one per line")
	dir := flag.String("dir", "events", "the directory to store events in")
	types := flag.String("events", "*", "the event types to take from the feed, separated by commas, such as card.*")
	every := flag.Duration("reconcile-every", 5*time.Minute, "how often to read the feed")
	flag.Parse()
	if *every <= 0 {
		return errors.New("-reconcile-every must be longer than zero")
	}
	events, err := openStore(*dir)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", *listen)
	if err != nil {
		return err
	}
	log.Printf("listening on http://%s", listener.Addr())

	if key := strings.TrimSpace(os.Getenv("SURSA_API_KEY")); key != "" {
		endpoint := cmp.Or(strings.TrimSpace(os.Getenv("SURSA_ENDPOINT")), "https://api.sursa.com")
		if !safeEndpoint.MatchString(endpoint) {
			return errors.New("SURSA_ENDPOINT must be an https URL, or http on loopback")
		}
		go reconciler{
			endpoint: strings.TrimSuffix(strings.TrimRight(endpoint, "/"), "/v1"), apiKey: key, store: events,
			types: strings.Fields(strings.ReplaceAll(strings.ToLower(*types), ",", " ")),
		}.runEvery(ctx, *every)
	}

	// Closing in mid-request is safe: Sursa retries whatever got no 2xx.
	server := &http.Server{Handler: receiver{secretFile: *secretFile, store: events}, ReadTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
