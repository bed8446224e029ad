package recovery_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/cli"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const receiverURL = "http://receiver.test/"

// world is Sursa, one webhook and its receiver, in memory and on synctest's clock.
// It runs the real commands, since what they print is part of the promise.
type world struct {
	*sandbox.Server
	t        require.TestingT
	ctx      context.Context
	id       string
	receiver *receiver

	redelivered []string // the events that Sursa has agreed to send again
}

// receiver records every attempt, and what it then holds.
type receiver struct {
	mu       sync.Mutex
	failWith int // for every request, unless it is 0
	refuses  map[string]bool
	holds    map[string]bool
	attempts []attempt // from Sursa, without test events
	now      func() time.Time
}

type attempt struct {
	event    string
	accepted bool
	at       time.Time
}

func (r *receiver) RoundTrip(request *http.Request) (*http.Response, error) {
	<-time.After(20 * time.Millisecond) // so that a queue takes time to drain
	now := r.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	id, status := request.Header.Get("webhook-id"), cmp.Or(r.failWith, http.StatusOK)
	if r.refuses[id] && r.failWith == 0 {
		status = http.StatusBadRequest
	}
	r.holds[id] = r.holds[id] || status == http.StatusOK
	if request.Header.Get("X-KB-Sequence") != "" && request.Header.Get("X-KB-Event") != "webhook.test" {
		r.attempts = append(r.attempts, attempt{id, status == http.StatusOK, now})
	}
	return &http.Response{StatusCode: status, Body: http.NoBody}, nil
}

func (r *receiver) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
}

func (r *receiver) attemptsAt(event string) (count int) {
	r.change(func() {
		for _, a := range r.attempts {
			if a.event == event {
				count++
			}
		}
	})
	return count
}

func (r *receiver) has(event string) (found bool) {
	r.change(func() { found = r.holds[event] })
	return found
}

func newWorld(ctx context.Context, t require.TestingT, variations string) *world {
	w := &world{t: t, ctx: ctx, receiver: &receiver{refuses: map[string]bool{}, holds: map[string]bool{}}}
	options := acc.Playing(variations)
	options.Forward, options.Transport = acc.ForwardTo("http://receiver.test"), w.receiver
	w.Server = sandbox.New(options)
	w.receiver.now = w.Now
	w.register()
	return w
}

// end lets what is still in flight finish.
func (w *world) end() {
	w.Close()
	<-time.After(time.Hour)
}

func (w *world) register() {
	w.Admin("POST", "/v1/webhooks", `{"url":"`+acc.HookURL+`","events":["card.published"]}`)
	w.id = w.Webhooks()[len(w.Webhooks())-1].ID
	w.Advance(sandbox.ReplicaLag)
}

func (w *world) answer(status int) { w.receiver.change(func() { w.receiver.failWith = status }) }

func (w *world) publish() string { return w.Publish(sandbox.Event{Type: "card.published"}) }

// publishRefused makes an event that the receiver refuses for good.
func (w *world) publishRefused() (id string) {
	w.receiver.change(func() {
		id = w.publish()
		w.receiver.refuses[id] = true
	})
	return id
}

// run returns a command's exit code and all that it printed.
func (w *world) run(args ...string) (int, string) { return w.runFor(time.Hour, args...) }

// runFor interrupts the command after a while.
func (w *world) runFor(span time.Duration, args ...string) (int, string) {
	ctx, interrupt := context.WithCancel(w.ctx)
	defer interrupt()
	defer time.AfterFunc(span, interrupt).Stop()
	env := map[string]string{"SURSA_ENDPOINT": "http://127.0.0.1:1", "SURSA_API_KEY": w.APIKey(), "SURSA_WEBHOOK_SECRET": "whsec_a2V5"}
	var output strings.Builder
	app := &cli.App{
		Stdout: &output, Stderr: &output, Getenv: func(name string) string { return env[name] }, Clock: transport.SystemClock{},
		Network: acc.Network(func(request *http.Request) (*http.Response, error) {
			if request.URL.String() == receiverURL {
				return w.receiver.RoundTrip(request)
			}
			return w.noteRedelivery(w.RoundTrip(request))
		}),
	}
	exitCode := app.Run(ctx, args)
	return exitCode, strings.ReplaceAll(output.String(), ".\n  ", ". ") // advice has a line per sentence
}

func (w *world) noteRedelivery(response *http.Response, err error) (*http.Response, error) {
	if err != nil || response.StatusCode != http.StatusAccepted {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	w.receiver.change(func() { w.redelivered = append(w.redelivered, string(anEventID.Find(body))) })
	return response, err
}

var anEventID = regexp.MustCompile(`evt_\w+`)

// expect runs a command that must end with an exit code.
func (w *world) expect(exitCode int, args ...string) string {
	got, output := w.run(args...)
	require.Equal(w.t, exitCode, got, output)
	return output
}
