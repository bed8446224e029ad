package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Test sends a test event and returns the receiver's answer. Anything but 2xx is a [BadAnswer].
func Test(ctx context.Context, inv *inventory.Inventory, id sursa.ID) (sursa.Outcome, error) {
	result, err := inv.Test(ctx, id)
	if err == nil && !result.Delivered.Value {
		err = &BadAnswer{Advice{}.finding(TestFailed{result.Outcome}).advising(TestAgain{fixFor(result.Outcome)})}
	}
	return result.Outcome, err
}

// Recovery is the work of getting one webhook's held-up events to its receiver.
type Recovery struct {
	Inventory *inventory.Inventory
	Rules     Rules
	EventID   sursa.ID // if set, just this event is redelivered, whatever became of it
	Say       func(progress string)
	Count     func(Tally) // while it waits
}

// Plan is a recovery that has read all it needs, and written nothing yet.
type Plan struct {
	Steps []Step

	Recovery
	api     *sursa.Client
	health  Health              // before the first step
	log     *Log                // the latest
	seen    map[sursa.ID]*event // as it was before any failure that is still to be dealt with
	waiting []*event            // sent, and not arrived yet
	tally   Tally
}

// Plan takes a webhook as [Fleet.ToRecover] gives it, or a [Health] with only the webhook.
func (r Recovery) Plan(ctx context.Context, found Health) (*Plan, error) {
	health, err := r.currentHealth(ctx, found)
	if err != nil {
		return nil, err
	}
	if slices.Contains([]Problem{Missing, Disabled, Unknown}, health.Problem) {
		return nil, &BadAnswer{health.Advice()}
	}
	plan := &Plan{Recovery: r, api: r.Inventory.API, health: health, log: health.log, seen: maps.Clone(health.log.events)}
	if r.EventID == "" {
		plan.Steps = stepsFor(health, r.Rules)
		plan.tally.Total = health.Queued + health.Exhausted
		return plan, nil
	}
	// Only this event is the subject.
	plan.tally.Total = 1
	plan.health.Refused = nil
	plan.health.mayHaveLostOlder = false
	plan.Steps, err = stepsForNamed(health, r.EventID)
	return plan, err
}

// currentHealth reads again only what is too old to act on.
func (r Recovery) currentHealth(ctx context.Context, found Health) (_ Health, err error) {
	if found.Err != nil || found.Problem == Missing {
		return found, found.Err
	}
	api := r.Inventory.API
	webhook := found.Webhook
	log := found.log
	oldest := api.Local.Now().Add(-inventory.MaxAge)
	if log == nil || log.readAt.Before(oldest) || r.EventID != "" {
		if log, err = r.Rules.readWindow(ctx, api, LogQuery{Webhook: webhook.ID, Watch: r.EventID}); err != nil {
			return found, err
		}
	}
	if webhook.ReadAt.Before(oldest) {
		if webhook, err = r.Inventory.Find(ctx, string(webhook.ID)); err != nil {
			return found, err
		}
	}
	return judge(api, webhook, log, r.Rules), nil
}

// SayIfOlderMayBeLost warns of an outage that began before the log does, which no step can mend.
func (p *Plan) SayIfOlderMayBeLost() {
	if p.health.mayHaveLostOlder {
		p.Say(strings.TrimSuffix(OlderMayBeLost.String(), "."))
	}
}

// Run takes the steps. It returns nil only if every event has arrived.
func (p *Plan) Run(ctx context.Context) error {
	if err := p.takeSteps(ctx); err != nil {
		p.SayIfOlderMayBeLost() // once an event has arrived, no later run can tell
		return err
	}
	return p.conclude()
}

func (p *Plan) takeSteps(ctx context.Context) error {
	for i, step := range p.Steps {
		if err := p.take(ctx, step); err != nil {
			p.sayWhatIsLeft(p.Steps[i+1:])
			return err
		}
	}
	// The queue stands still, but redeliveries may have gone round it.
	if len(p.waiting) > 1 && countRedeliveries(p.Steps) > 0 {
		return p.await(ctx)
	}
	return nil
}

func (p *Plan) take(ctx context.Context, step Step) error {
	switch step.Action {
	case SendTest:
		answer, err := Test(ctx, p.Inventory, p.health.Webhook.ID)
		if err == nil {
			p.Say("The receiver " + answer.String())
		}
		return err
	case Resume:
		return p.resume(ctx, "Resumed the webhook")
	case PushHead:
		err := p.redeliver(ctx, step)
		if sursa.HasStatus(err, http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity) {
			p.Say(fmt.Sprintf("Sursa does not redeliver %s while it retries it", step.Event))
			return nil
		}
		return err
	case AwaitQueue:
		p.waiting = slices.Clone(step.events)
		return p.await(ctx)
	case Redeliver:
		if err := p.redeliver(ctx, step); err != nil {
			return err
		}
		p.waiting = append(p.waiting, step.events...)
		if len(p.waiting) == 1 { // otherwise the queue stands still, and waiting for each would be in vain
			return p.await(ctx)
		}
	}
	return nil
}

func (p *Plan) resume(ctx context.Context, done string) error {
	wasPaused, err := p.Inventory.ResumeIfPaused(ctx, p.health.Webhook.ID)
	if errors.Is(err, inventory.ErrDisabled) {
		return p.disabled()
	}
	if wasPaused {
		p.Say(done)
		p.log.nextAttemptAt = time.Time{} // resuming has changed it
	}
	return err
}

func (p *Plan) redeliver(ctx context.Context, step Step) error {
	err := p.api.Redeliver(ctx, p.health.Webhook.ID, step.events[0].deliveryID)
	if err == nil {
		p.Say("Redelivering " + step.subject())
	}
	return err
}

func countRedeliveries(steps []Step) (count int) {
	for _, step := range steps {
		if step.Action == Redeliver {
			count++
		}
	}
	return count
}

func (p *Plan) sayWhatIsLeft(steps []Step) {
	if left := countRedeliveries(steps); left > 0 {
		p.Say("Left " + english.Plural(left, "exhausted event", "") + " for the next run")
	}
}

// conclude says that all is well only if every event has arrived.
func (p *Plan) conclude() error {
	var left Advice
	if len(p.waiting) > 0 {
		left = p.withNextAttempt(left.finding(StillWaiting{len(p.waiting)}))
		left = left.advising(Recover{IsLater: true}, p.health.bypass(p.Rules.IgnoreEvents...))
	}
	left = p.health.withRefusals(left)
	if p.health.mayHaveLostOlder {
		left = left.finding(OlderMayBeLost)
	}
	switch {
	case len(left.Findings) > 0:
		return p.incomplete(left)
	case p.tally.Total == 0:
		p.Say("No delivery is queued or exhausted since " + duration.Text(p.log.query.Since))
	default:
		p.Say(p.tally.clause())
	}
	return nil
}

func (p *Plan) incomplete(why Advice) error {
	why.Webhook = p.health.Webhook
	switch {
	case p.tally.Arrived < p.tally.Total:
		why.Findings = slices.Concat([]Finding{p.tally}, why.Findings)
	case p.tally.Total > 0: // which is good news, and not why the recovery is incomplete
		p.Say(p.tally.clause())
	}
	return &BadAnswer{why}
}

func (p *Plan) disabled() error {
	p.health.Problem = Disabled
	return p.incomplete(p.health.Advice())
}

func (p *Plan) withNextAttempt(advice Advice) Advice {
	if p.log.nextAttemptAt.IsZero() {
		return advice
	}
	return advice.finding(NextAttempt{p.log.nextAttemptAt})
}
