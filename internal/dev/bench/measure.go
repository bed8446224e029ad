package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const latency = 100 * time.Millisecond

type bench struct {
	dir, cliPath string
	mirror       driver.Mirror
	rounds       int
}

type sample struct {
	seconds             float64
	requests, kilobytes int
}

func (s sample) String() string {
	return fmt.Sprintf("%.2f s | %d | %d MB", s.seconds, s.requests, s.kilobytes*1024/1e6)
}

// contender is one provider with a sandbox of its own.
type contender struct {
	sursa   *sandbox.Server
	cli     *driver.CLI
	samples []sample
}

// measure returns our median, and then the peer's if it takes part.
func (b bench) measure(ctx context.Context, s scenario) ([]sample, error) {
	var contenders []*contender
	for _, config := range s.configs {
		c := &contender{sursa: sandbox.New(sandbox.Options{Latency: latency})}
		api := httptest.NewServer(c.sursa)
		defer api.Close()
		defer c.sursa.Close()
		if err := b.setUp(ctx, c, s, config, api.URL); err != nil {
			return nil, err
		}
		contenders = append(contenders, c)
	}
	for round := range b.rounds {
		for _, c := range contenders {
			c.cli.Env = append(c.cli.Env, "TF_VAR_round="+strconv.Itoa(round))
			if err := errors.Join(c.run(ctx, s.beforeEach), c.time(ctx, s)); err != nil {
				return nil, err
			}
		}
	}
	var medians []sample
	for _, c := range contenders {
		medians = append(medians, sample{
			median(c.samples, func(s sample) float64 { return s.seconds }),
			median(c.samples, func(s sample) int { return s.requests }),
			median(c.samples, func(s sample) int { return s.kilobytes }),
		})
	}
	return medians, nil
}

func (b bench) setUp(ctx context.Context, c *contender, s scenario, config, endpoint string) error {
	c.register(s.webhooks)
	lastEvent := ""
	for i := range s.events {
		lastEvent = c.sursa.Publish(sandbox.Event{Type: "card.published", Data: fmt.Appendf(nil, `{"title":"Card %d","body":%q}`, i, strings.Repeat("text ", 30))})
	}
	c.sursa.Advance(0)

	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return err
	}
	if c.cli, err = driver.NewCLI(b.cliPath, dir, b.mirror, endpoint, c.sursa.APIKey()); err != nil {
		return err
	}
	config = strings.NewReplacer("ENDPOINT", endpoint, "API_KEY", c.sursa.APIKey(), "LAST_EVENT", lastEvent).Replace(config)
	defer c.register(s.laterWebhooks)
	return errors.Join(c.cli.Write("main.tf", config), c.cli.Write("main.tfquery.hcl", s.query), c.run(ctx, "init"), c.run(ctx, s.beforeAll))
}

func (c *contender) register(webhooks int) {
	for i := range webhooks {
		c.sursa.Admin("POST", "/v1/webhooks", fmt.Sprintf(`{"url":"https://theirs.example.com/%d","events":["card.published"]}`, i))
	}
}

func (c *contender) run(ctx context.Context, command string) error {
	words := strings.Fields(command)
	if len(words) == 0 {
		return nil
	}
	_, err := c.cli.Run(ctx, words[0], words[1:]...)
	return err
}

func (c *contender) time(ctx context.Context, s scenario) error {
	words := strings.Fields(s.timed)
	command := c.cli.Command(ctx, words[0], words[1:]...)
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	c.sursa.Requests()
	started := time.Now()
	if err := command.Start(); err != nil {
		return err
	}
	peak := watchMemory(command.Process.Pid)
	err := command.Wait()
	c.samples = append(c.samples, sample{time.Since(started).Seconds(), c.sursa.Requests()[sandbox.AnyRoute], peak()})
	if err != nil || !strings.Contains(output.String(), s.expect) {
		return errors.Join(fmt.Errorf("expected %q in:\n%s", s.expect, output.String()), err)
	}
	return nil
}

func median[T cmp.Ordered](samples []sample, field func(sample) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = field(s)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
