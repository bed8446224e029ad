package recovery_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/cli"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const receiverURL = "http://receiver.test/"

// world is Sursa, one webhook and its receiver, in memory and on synctest's clock.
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
	mu             sync.Mutex
	failWith       int // for every request, unless it is 0
	refuses        map[string]bool
	refusesWith    int
	takesOnlyTests bool
	holds          map[string]bool
	attempts       []attempt // from Sursa, without test events
	now            func() time.Time
}

type attempt struct {
	event  string
	status int
	at     time.Time
}

func (r *receiver) RoundTrip(request *http.Request) (*http.Response, error) {
	<-time.After(20 * time.Millisecond) // so that a queue takes time to drain
	now := r.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	id, status := request.Header.Get("webhook-id"), cmp.Or(r.failWith, http.StatusOK)
	isTest := request.Header.Get("X-KB-Event") == "webhook.test"
	if r.failWith == 0 && (r.refuses[id] || (r.takesOnlyTests && !isTest)) {
		status = cmp.Or(r.refusesWith, http.StatusBadRequest)
	}
	r.holds[id] = r.holds[id] || status == http.StatusOK
	if request.Header.Get("X-KB-Sequence") != "" && !isTest {
		r.attempts = append(r.attempts, attempt{id, status, now})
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

func newWorld(ctx context.Context, t require.TestingT, options sandbox.Options) *world {
	w := &world{t: t, ctx: ctx, receiver: &receiver{refuses: map[string]bool{}, holds: map[string]bool{}}}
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

// run runs a real command, for the promise that following its words helps. It returns the exit code and all that it printed.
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
			if request.URL.Host == "receiver.test" {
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

// inventory is that of a new run.
func (w *world) inventory() *inventory.Inventory {
	return inventory.New(sursa.Config{
		Endpoint: "http://127.0.0.1:1", APIKey: w.APIKey(),
		Config: transport.Config{MaxRetries: sursa.DefaultMaxRetries, Timeout: sursa.DefaultTimeout, Clock: transport.SystemClock{}, Network: w.Server},
	})
}

func (w *world) fleet(rules recovery.Rules) *recovery.Fleet {
	return &recovery.Fleet{Inventory: w.inventory(), Rules: rules}
}

// health is that of the worst webhook.
func (w *world) health(rules recovery.Rules) recovery.Health {
	report := w.fleet(rules).CheckAll(w.ctx)
	require.NotEmpty(w.t, report.Rows, report.ListErr)
	return report.Rows[0]
}

func (w *world) plan(work recovery.Recovery) (*recovery.Plan, error) {
	fleet := w.fleet(work.Rules)
	work.Inventory, work.Say, work.Count = fleet.Inventory, func(string) {}, func(recovery.Tally) {}
	return work.Plan(w.ctx, fleet.ToRecover(w.ctx, []string{w.id}).Rows[0])
}

func (w *world) actions(work recovery.Recovery) (actions []recovery.Action) {
	plan, err := w.plan(work)
	require.NoError(w.t, err)
	for _, step := range plan.Steps {
		actions = append(actions, step.Action)
	}
	return actions
}

// repair returns no findings if every event has arrived.
func (w *world) repair(work recovery.Recovery) recovery.Advice {
	plan, err := w.plan(work)
	if err == nil {
		err = plan.Run(w.ctx)
	}
	if bad, isBad := errors.AsType[*recovery.BadAnswer](err); isBad {
		return bad.Advice
	}
	require.NoError(w.t, err)
	return recovery.Advice{}
}
