package recovery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Test sends a test event and says what the receiver answered. Anything but 2xx is a [BadAnswer].
func Test(ctx context.Context, inv *inventory.Inventory, id sursa.ID) (string, error) {
	result, err := inv.Test(ctx, id)
	if err != nil {
		return "", err
	}
	answer := "The receiver " + Answer(result.Outcome)
	if !result.Delivered.Value {
		return "", &BadAnswer{answer + ". " + howToFix(result.Outcome) + ", and try again. It must answer 2xx within 10 seconds."}
	}
	return answer, nil
}

// Recovery is the work of getting one webhook's held-up events to its receiver.
type Recovery struct {
	Inventory *inventory.Inventory
	Webhook   sursa.Webhook
	Since     duration.Moment
	Ignore    []sursa.ID // events that are given up
	EventID   sursa.ID   // if set, just this event is redelivered, whatever became of it
	DryRun    bool
	Say       func(step string)
	Count     func(arrived, total int) // while it waits
}

// repair is a recovery under way.
type repair struct {
	Recovery
	api            *sursa.Client
	rules          Rules
	log            *Log // the latest
	health         Health
	seen           map[sursa.ID]*event // as it was before any failure that is still to be dealt with
	arrived, total int
}

// Run tests the receiver, gets the queue moving, redelivers what is exhausted, and waits.
// It returns nil only if every event has arrived. Running it twice is harmless.
func (r Recovery) Run(ctx context.Context) error {
	api, rules := r.Inventory.API, Rules{Since: r.Since, Ignore: r.Ignore}
	log, err := rules.readWindow(ctx, api, LogQuery{Webhook: r.Webhook.ID, Watch: r.EventID})
	if err != nil {
		return err
	}
	work := &repair{Recovery: r, api: api, rules: rules, log: log, health: judge(api, r.Webhook, log, rules), seen: maps.Clone(log.events)}
	switch {
	case work.health.Problem == Disabled || work.health.Problem == Unknown:
		return &BadAnswer{work.health.Advice()}
	case r.EventID != "":
		return work.redeliverNamed(ctx)
	}
	return work.repairAll(ctx)
}

func (r *repair) repairAll(ctx context.Context) error {
	queued := slices.DeleteFunc(r.log.with(Queued), r.rules.ignores)
	exhausted := slices.DeleteFunc(r.log.with(Exhausted), func(e *event) bool { return e.isRefused() || r.rules.ignores(e) })
	r.total = len(queued) + r.health.Exhausted
	if r.DryRun {
		r.describe(len(queued), exhausted)
		return nil
	}
	if isDraining := r.health.Healthy() && len(queued) > 0; !isDraining {
		answer, err := Test(ctx, r.Inventory, r.Webhook.ID)
		if err != nil {
			return err
		}
		r.Say(answer)
	}
	if err := r.release(ctx); err != nil {
		return err
	}

	// The queue drains first. Then each exhausted event goes alone, so that
	// one which the receiver refuses holds up as little as it can.
	waiting, err := r.await(ctx, queued)
	for i, e := range exhausted {
		if err != nil {
			r.Say("Left " + Count(len(exhausted)-i, "exhausted event") + " for the next run")
			return err
		}
		if err = r.redeliver(ctx, e); err != nil {
			return err
		}
		if waiting = append(waiting, e); len(waiting) == 1 {
			waiting, err = r.await(ctx, waiting)
		}
	}
	if err == nil && len(waiting) > 0 && len(exhausted) > 0 {
		waiting, err = r.await(ctx, waiting) // the queue stands still, but redeliveries may go round it
	}
	if err != nil {
		return err
	}
	return r.conclude(waiting)
}

func (r *repair) describe(queued int, exhausted []*event) {
	r.Say("Would send a test event")
	if r.health.Problem == Paused {
		r.Say("Would resume the webhook")
	}
	r.Say("Would wait for " + Count(queued, "queued event"))
	for _, e := range exhausted {
		r.Say(fmt.Sprintf("Would redeliver %s %s", e.eventType, e.id))
	}
	for _, id := range r.health.Refused {
		r.Say(fmt.Sprintf("Would leave out %s, which the receiver refuses", id))
	}
}

// release gets the queue moving again.
func (r *repair) release(ctx context.Context) error {
	resumed, err := r.Inventory.ResumeIfPaused(ctx, r.Webhook.ID)
	if errors.Is(err, inventory.ErrDisabled) {
		return r.disabled()
	}
	if resumed {
		r.Say("Resumed the webhook")
	}
	// Its next retry may be a day away. But where redeliveries are rows of their own,
	// one more could only join the end of the queue, and hold that up again if it fails.
	head := r.log.events[r.health.BlockingEventID]
	if resumed || err != nil || head == nil || head.rows > 1 || r.rules.ignores(head) {
		return err
	}
	err = r.redeliver(ctx, head)
	if sursa.HasStatus(err, http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity) {
		r.Say(fmt.Sprintf("Sursa does not redeliver %s while it retries it", head.id))
		return nil
	}
	return err
}

func (r *repair) redeliver(ctx context.Context, e *event) error {
	err := r.api.Redeliver(ctx, r.Webhook.ID, e.deliveryID)
	if err == nil {
		r.Say(fmt.Sprintf("Redelivering %s %s", e.eventType, e.id))
	}
	return err
}

func (r *repair) redeliverNamed(ctx context.Context) error {
	e := r.log.events[r.EventID]
	switch {
	case e == nil:
		return &BadAnswer{fmt.Sprintf("Its log has no event %s, so Sursa cannot redeliver it. To send it from the feed, run %s.",
			r.EventID, quoted("replay", string(r.EventID), "-webhook", string(r.Webhook.ID), "-to", "URL"))}
	case r.health.Problem == Paused:
		return &BadAnswer{"It is paused, so a redelivery would only wait. Run " + r.health.recoverCommand() + " first."}
	case r.DryRun:
		r.Say(fmt.Sprintf("Would redeliver %s %s", e.eventType, e.id))
		return nil
	}
	// Only this event is the subject.
	r.total, r.health.Refused, r.health.mayHaveLostOlder = 1, nil, false
	if err := r.redeliver(ctx, e); err != nil {
		return err
	}
	waiting, err := r.await(ctx, []*event{e})
	if err != nil {
		return err
	}
	return r.conclude(waiting)
}

// conclude says that all is well only if every event has arrived.
func (r *repair) conclude(waiting []*event) error {
	var left []string
	if len(waiting) > 0 {
		left = append(left, "Nothing has arrived for a minute, so "+Count(len(waiting), "event")+" must wait for Sursa."+r.nextAttempt()+
			" Run "+r.health.recoverCommand()+" again later. "+r.health.howToGetThemNow(r.Ignore...))
	}
	if len(r.health.Refused) > 0 {
		left = append(left, r.health.adviceForRefused())
	}
	if r.health.mayHaveLostOlder {
		left = append(left, olderMayBeLost)
	}
	if len(left) > 0 {
		return r.incomplete(strings.Join(left, " "))
	}
	if r.total == 0 {
		r.Say("No delivery is queued or exhausted since " + duration.Text(r.log.query.Since))
	} else {
		r.Say(r.tally())
	}
	return nil
}

func (r *repair) tally() string {
	return fmt.Sprintf("%d of %s arrived", r.arrived, Count(r.total, "delivery"))
}

func (r *repair) incomplete(why string) error {
	if r.total == 0 {
		return &BadAnswer{why}
	}
	return &BadAnswer{r.tally() + ". " + why}
}

func (r *repair) disabled() error {
	r.health.Problem = Disabled
	return r.incomplete(r.health.Advice())
}

func (r *repair) nextAttempt() string {
	if r.log.nextAttemptAt.IsZero() {
		return ""
	}
	return " Its next attempt is at " + duration.Text(r.log.nextAttemptAt) + "."
}
