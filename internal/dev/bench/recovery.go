package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const benchSecret = "whsec_a2V5"

func recoveryScenarios() []scenario {
	var all []scenario
	for _, n := range []int{1, 1000} {
		all = append(all,
			scenario{name: fmt.Sprintf("`status`, %d", n), webhooks: n, events: 5, timed: "status", expect: fmt.Sprintf("Healthy: %d of", n)},
			evaluate(fmt.Sprintf("`sursa_webhook_health`, %d", n), n, 5, `data "sursa_webhook_health" "d" {}`, "length(data.sursa_webhook_health.d.webhooks)", n))
	}
	all = append(all,
		evaluate("A `sursa_webhook_deliveries` each, 1000", 1000, 5, "data \"sursa_webhook_deliveries\" \"d\" {\ncount = 1000\nwebhook_id = 1001 + count.index\n}",
			"length(data.sursa_webhook_deliveries.d)", 1000),
		scenario{name: "`status`, 1 with 50001 deliveries", webhooks: 1, events: 50_001, timed: "status 1001", expect: "0+"},
		scenario{name: "`test`", webhooks: 1, timed: "test 1001", expect: "answered 200"},
		recoverFrom("`recover`", 1, 2), recoverFrom("`recover`", 1, 5000), recoverFrom("`recover`", 100, 2),
		recoverByAction(2), recoverByAction(5000),
		scenario{name: "Reading the feed alone, 10000", events: 10_000, timed: "replay -since 1d -dry-run", expect: "Would replay 10000 events"},
		replay(1), replay(10_000), replay(100_000), listen(1), listen(5000), verifySaved(250), verifySaved(15<<20),
		scenario{name: "`conformance`", timed: "conformance", expect: "holds"})
	return all
}

// outage ends with every webhook paused, one delivery exhausted and the others queued.
func outage(events int) func(*contender) {
	return func(c *contender) {
		c.isDown.Store(true)
		for range events {
			c.publish()
		}
		c.sursa.Advance(4 * 24 * time.Hour)
		c.isDown.Store(false)
	}
}

func recoverFrom(how string, webhooks, events int) scenario {
	return scenario{
		name: fmt.Sprintf("%s, %d with %d missed", how, webhooks, events), webhooks: webhooks, eachRound: outage(events),
		timed: "recover -all -since 5d", expect: fmt.Sprintf("%d of %[1]d deliveries arrived", events),
	}
}

func recoverByAction(events int) scenario {
	s := recoverFrom("`sursa_webhook_recover`", 1, events)
	s.ours = driver.RequiredProviders + "action \"sursa_webhook_recover\" \"a\" {\nconfig {\nwebhook_id = 1001\ncreated_since = \"5d\"\n}\n}"
	s.timed = apply + " -invoke=action.sursa_webhook_recover.a"
	return s
}

func replay(events int) scenario {
	return scenario{
		name: fmt.Sprintf("`replay`, %d", events), events: events, isLong: events > 10_000,
		timed: "replay -since 1d -to RECEIVER", expect: fmt.Sprintf("Replayed %d events", events),
	}
}

// listen times a burst, from its first event to the arrival of its last, and checks that each came once and in order.
func listen(events int) scenario {
	drive := func(c *contender, command *exec.Cmd) (sample, error) {
		output, err := command.StdoutPipe()
		if err != nil {
			return sample{}, err
		}
		arrivals := make(chan string, 2*events)
		c.arrivals.Store(&arrivals)
		var burst time.Duration
		timed, err := c.watch(command, func() (err error) {
			if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
				return err
			}
			go io.Copy(io.Discard, output) //nolint:errcheck // it only keeps the command from blocking
			<-time.After(2 * latency)      // so that a poll has just missed the burst
			burst, err = c.timeBurst(events, arrivals)
			return err
		})
		timed.seconds = burst.Seconds()
		_ = command.Process.Kill()
		_ = command.Wait()
		return timed, err
	}
	return scenario{name: fmt.Sprintf("`listen`, from event to receiver, %d at once", events), timed: "listen -to RECEIVER", drive: drive}
}

func (c *contender) timeBurst(events int, arrivals <-chan string) (time.Duration, error) {
	started := time.Now()
	published := make([]string, events)
	for i := range published {
		published[i] = c.publish()
	}
	for _, want := range published {
		select {
		case got := <-arrivals:
			if got != want {
				return 0, errors.New("an event was missed, repeated or out of order")
			}
		case <-time.After(time.Minute):
			return 0, errors.New("an event never arrived")
		}
	}
	return time.Since(started), nil
}

func verifySaved(bodyBytes int) scenario {
	body := strings.Repeat("x", bodyBytes)
	keyring, _ := verify.NewKeyring(benchSecret) // a constant, and valid
	signature := keyring.Sign("evt_1", time.Unix(1800000000, 0), []byte(body)).Get("X-KB-Signature")
	return scenario{
		name: fmt.Sprintf("`verify`, %d bytes", bodyBytes), files: map[string]string{"request": "X-KB-Signature: " + signature + "\n\n" + body},
		timed: "verify request -at 2027-01-15T08:00:00Z", expect: "genuine",
	}
}
