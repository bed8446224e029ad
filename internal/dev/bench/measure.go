package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const latency = 100 * time.Millisecond

type bench struct {
	dir, cliPath, providerPath string
	mirror                     driver.Mirror
	rounds                     int
}

type sample struct {
	seconds             float64
	requests, kilobytes int
}

func (s sample) String() string {
	return fmt.Sprintf("%.2f s | %d | %d MB", s.seconds, s.requests, s.kilobytes*1024/1e6)
}

// medians are zero for a contender that does not take part.
type medians struct{ ours, peer, floor sample }

func (m medians) String() string {
	row := m.ours.String()
	if m.peer.seconds > 0 {
		row += fmt.Sprintf(" | %s | %.2f×", m.peer, m.peer.seconds/m.ours.seconds)
	} else {
		row += " | | | |"
	}
	if m.floor.seconds > 0 {
		row += fmt.Sprintf(" | %.2f s | %.2f×", m.floor.seconds, m.ours.seconds/m.floor.seconds)
	}
	return row
}

// measure lets the contenders take turns, so that a slow moment of the machine hits them alike.
func (b bench) measure(ctx context.Context, s scenario) (medians, error) {
	var result medians
	samples := map[*contender][]sample{}
	into := map[*contender]*sample{}
	var contenders []*contender
	for median, config := range map[*sample]string{&result.ours: s.ours, &result.peer: s.peer, &result.floor: s.floor} {
		if config == "" && median != &result.ours {
			continue
		}
		c := b.newContender(s.sandbox)
		defer c.close()
		if err := c.setUp(ctx, s, config); err != nil {
			return result, err
		}
		contenders = append(contenders, c)
		into[c] = median
	}
	if s.isLong {
		b.rounds = 1
	}
	for round := range b.rounds {
		for _, c := range contenders {
			c.cli.Env = append(c.cli.Env, "TF_VAR_round="+strconv.Itoa(round))
			if err := c.prepareRound(ctx, s); err != nil {
				return result, err
			}
			timed, err := c.time(ctx, s)
			if err != nil {
				return result, err
			}
			samples[c] = append(samples[c], timed)
		}
	}
	for c, taken := range samples {
		*into[c] = sample{
			seconds:   median(taken, func(s sample) float64 { return s.seconds }),
			requests:  median(taken, func(s sample) int { return s.requests }),
			kilobytes: median(taken, func(s sample) int { return s.kilobytes }),
		}
	}
	if s.roundTrips > 0 {
		result.floor.seconds = s.roundTrips.Seconds()
	}
	if s.pagedFloor == "" {
		return result, nil
	}
	var err error
	result.floor.seconds, err = contenders[0].timePaging(ctx, s.pagedFloor)
	return result, err
}

// timePaging reads a list to its end, and does nothing with the rows.
func (c *contender) timePaging(ctx context.Context, path string) (seconds float64, err error) {
	started := time.Now()
	for query := (url.Values{"limit": {"200"}}); ; {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, c.api.URL+path+"?"+query.Encode(), nil) // the URL is our own
		request.Header.Set("Authorization", "Bearer "+c.sursa.APIKey())
		response, err := c.api.Client().Do(request)
		if err != nil {
			return 0, err
		}
		var page struct {
			Next string `json:"next_cursor"`
		}
		if err := errors.Join(json.NewDecoder(response.Body).Decode(&page), response.Body.Close()); err != nil || page.Next == "" {
			return time.Since(started).Seconds(), err
		}
		query.Set("cursor", page.Next)
	}
}

func (c *contender) time(ctx context.Context, s scenario) (sample, error) {
	command := c.command(ctx, s.timed)
	if s.drive != nil {
		return s.drive(c, command)
	}
	var output bytes.Buffer
	command.Stdout = &output
	command.Stderr = &output
	timed, err := c.watch(command, command.Wait)
	if err != nil || !strings.Contains(output.String(), s.expect) {
		return timed, errors.Join(fmt.Errorf("expected %q in:\n%s", s.expect, output.String()), err)
	}
	return timed, nil
}

// watch starts a command, and measures until work returns.
func (c *contender) watch(command *exec.Cmd, work func() error) (sample, error) {
	c.sursa.Requests()
	started := time.Now()
	if err := command.Start(); err != nil {
		return sample{}, err
	}
	peak := watchMemory(command.Process.Pid)
	err := work()
	return sample{time.Since(started).Seconds(), c.sursa.Requests()[sandbox.AnyRoute], peak()}, err
}

func median[T cmp.Ordered](samples []sample, field func(sample) T) T {
	values := make([]T, len(samples))
	for i, s := range samples {
		values[i] = field(s)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
