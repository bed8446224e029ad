package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const benchSecret = "whsec_c2VjcmV0IGZvciB0aGUgYmVuY2htYXJr"

func forwardScenarios() []scenario {
	return []scenario{
		{name: "`send`", timed: "send card.published -to RECEIVER", expect: "answered 200"},
		{name: "`check`", timed: "check -to RECEIVER/verifying", expect: "The receiver passes"},
		replay(1), replay(10_000), replay(100_000),
		{name: "`replay` by id, of 10000", events: 10_000, timed: "replay LAST_EVENT -to RECEIVER", expect: "Replayed 1 event"},
		{
			name: "`replay -after`, the last 5 of 10000", events: 10_000, laterEvents: 5,
			timed: "replay -after LAST_EVENT -to RECEIVER", expect: "Replayed 5 events",
		},
		listen(1), listen(5000), listenSteadily(100, 10*time.Minute), listenToBacklog(1000, 340_000), verifySaved(250), verifySaved(15 << 20),
	}
}

func replay(events int) scenario {
	return scenario{
		name: fmt.Sprintf("`replay`, %d", events), events: events, isLong: events > 10_000, pagedFloor: "/v1/webhook-events",
		timed: "replay -since 1d -to RECEIVER", expect: fmt.Sprintf("Replayed %d event", events),
	}
}

// listen times a burst, from its first event to the arrival of its last.
func listen(events int) scenario {
	drive := func(c *contender, command *exec.Cmd) (sample, error) {
		var burst time.Duration
		timed, err := c.whileListening(command, events, func(arrivals <-chan string) error {
			<-time.After(2 * latency) // so that a poll has just missed the burst
			started := time.Now()
			published := make([]string, events)
			for i := range published {
				published[i] = c.publish()
			}
			defer func() { burst = time.Since(started) }()
			return awaitInOrder(published, arrivals)
		})
		timed.seconds = burst.Seconds()
		return timed, err
	}
	return scenario{name: fmt.Sprintf("`listen`, from event to receiver, %d at once", events), timed: "listen -to RECEIVER", drive: drive}
}

// listenSteadily is for the memory that a busy feed takes, with all its searches for late events.
func listenSteadily(perSecond int, span time.Duration) scenario {
	events := perSecond * int(span.Seconds())
	drive := func(c *contender, command *exec.Cmd) (sample, error) {
		return c.whileListening(command, events, func(arrivals <-chan string) error {
			var published []string
			for ticks := time.Tick(time.Second); len(published) < events; <-ticks {
				for range perSecond {
					published = append(published, c.publish())
				}
			}
			return awaitInOrder(published, arrivals)
		})
	}
	name := fmt.Sprintf("`listen`, %d events a second for %.0f minutes", perSecond, span.Minutes())
	return scenario{name: name, isLong: true, timed: "listen -to RECEIVER", drive: drive}
}

// listenToBacklog times large events that are there at the start, and then prints the traffic of an idle minute.
func listenToBacklog(events, bytes int) scenario {
	drive := func(c *contender, command *exec.Cmd) (sample, error) {
		published := make([]string, events)
		for i := range published {
			published[i] = c.sursa.Publish(sandbox.Event{Type: "card.published", Data: fmt.Appendf(nil, `{"body":%q}`, strings.Repeat("x", bytes))})
		}
		started := time.Now()
		var backlog time.Duration
		timed, err := c.whileListening(command, events, func(arrivals <-chan string) error {
			err := awaitInOrder(published, arrivals)
			backlog = time.Since(started)
			c.bytesServed.Store(0)
			<-time.After(time.Minute)
			fmt.Printf("| `listen`, idle after that backlog: %d KB/s |\n", c.bytesServed.Load()/60/1000)
			return err
		})
		timed.seconds = backlog.Seconds()
		return timed, err
	}
	name := fmt.Sprintf("`listen`, a backlog of %d events of %d KB", events, bytes/1000)
	return scenario{name: name, isLong: true, timed: "listen -since 1h -to RECEIVER", drive: drive}
}

// whileListening runs work once listen has said that it is ready, and then ends it.
func (c *contender) whileListening(command *exec.Cmd, events int, work func(arrivals <-chan string) error) (sample, error) {
	output, err := command.StdoutPipe()
	if err != nil {
		return sample{}, err
	}
	arrivals := make(chan string, 2*events)
	c.arrivals.Store(&arrivals)
	timed, err := c.watch(command, func() error {
		if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
			return err
		}
		go io.Copy(io.Discard, output) //nolint:errcheck // it only keeps the command from blocking
		return work(arrivals)
	})
	_ = command.Process.Kill()
	_ = command.Wait()
	return timed, err
}

func awaitInOrder(published []string, arrivals <-chan string) error {
	for _, want := range published {
		select {
		case got := <-arrivals:
			if got != want {
				return errors.New("an event was missed, repeated or out of order")
			}
		case <-time.After(2 * time.Minute):
			return errors.New("an event never arrived")
		}
	}
	return nil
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
