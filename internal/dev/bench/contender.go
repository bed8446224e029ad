package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// contender is one configuration with a sandbox and a receiver of its own.
type contender struct {
	bench
	sursa         *sandbox.Server
	api, receiver *httptest.Server
	cli           *driver.CLI
	placeholders  *strings.Replacer

	bytesServed atomic.Int64                // by the API
	isDown      atomic.Bool                 // the receiver
	arrivals    atomic.Pointer[chan string] // gets the id of each event that it accepts, if set
}

func (b bench) newContender(options sandbox.Options) *contender {
	c := &contender{bench: b}
	c.receiver = httptest.NewServer(http.HandlerFunc(c.receive))
	forward := map[string]*url.URL{"theirs.example.com": {Scheme: "http", Host: c.receiver.Listener.Addr().String()}}
	options.Latency = latency
	options.Forward = forward
	options.FeedBytes = 2 << 30
	c.sursa = sandbox.New(options)
	c.api = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.sursa.ServeHTTP(countingWriter{w, &c.bytesServed}, r)
	}))
	return c
}

type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(content []byte) (int, error) {
	w.bytes.Add(int64(len(content)))
	return w.ResponseWriter.Write(content)
}

func (c *contender) receive(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if strings.HasPrefix(r.URL.Path, "/slow") {
		<-time.After(latency)
	}
	if strings.HasSuffix(r.URL.Path, "/verifying") {
		verifier, _ := standardwebhooks.NewWebhook(benchSecret) // a constant, and valid
		if verifier.Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
	if c.isDown.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
	} else if arrivals := c.arrivals.Load(); arrivals != nil {
		*arrivals <- r.Header.Get("webhook-id")
	}
}

func (c *contender) close() {
	c.sursa.Close()
	c.api.Close()
	c.receiver.Close()
}

func (c *contender) setUp(ctx context.Context, s scenario, config string) error {
	c.register(s.webhooks)
	lastEvent := ""
	for range s.events {
		lastEvent = c.publish()
	}
	for range s.laterEvents {
		c.publish()
	}
	c.sursa.Advance(0)
	c.placeholders = strings.NewReplacer("ENDPOINT", c.api.URL, "API_KEY", c.sursa.APIKey(), "LAST_EVENT", lastEvent, "RECEIVER", c.receiver.URL)

	dir, err := os.MkdirTemp(c.dir, "")
	if err != nil {
		return err
	}
	if c.cli, err = driver.NewCLI(c.cliPath, dir, c.mirror, c.api.URL, c.sursa.APIKey()); err != nil {
		return err
	}
	c.cli.Env = append(c.cli.Env, "SURSA_WEBHOOK_SECRET="+benchSecret)
	for name, content := range s.files {
		if err := c.cli.Write(name, content); err != nil {
			return err
		}
	}
	if config == "" {
		return nil
	}
	defer c.register(s.laterWebhooks)
	return errors.Join(c.cli.Write("main.tf", c.placeholders.Replace(config)), c.run(ctx, "terraform init"), c.run(ctx, s.beforeAll))
}

func (c *contender) prepareRound(ctx context.Context, s scenario) error {
	if s.eachRound != nil {
		s.eachRound(c)
	}
	defer c.sursa.Advance(time.Minute) // nobody runs one command right on the heels of another
	return c.run(ctx, s.beforeEach)
}

func (c *contender) register(webhooks int) {
	for i := range webhooks {
		c.sursa.Admin("POST", "/v1/webhooks", fmt.Sprintf(`{"url":"https://theirs.example.com/%d","events":["card.published"]}`, i))
	}
}

func (c *contender) publish() string {
	return c.sursa.Publish(sandbox.Event{Type: "card.published", Data: fmt.Appendf(nil, `{"title":"A card","body":%q}`, strings.Repeat("text ", 30))})
}

// command takes a line that starts with "terraform", or else with one of the provider's own commands.
func (c *contender) command(ctx context.Context, line string) *exec.Cmd {
	words := strings.Fields(c.placeholders.Replace(line))
	if words[0] == "terraform" {
		return c.cli.Command(ctx, words[1], words[2:]...)
	}
	command := exec.CommandContext(ctx, c.providerPath, words...)
	command.Dir = c.cli.Dir
	command.Env = c.cli.Env
	return command
}

func (c *contender) run(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	output, err := c.command(ctx, line).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", line, err, output)
	}
	return nil
}
