package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const (
	// RecoverWindow is how far back exhausted deliveries are sent again by default. It is longer
	// than [HealthWindow], since a webhook may have been paused for longer than that.
	RecoverWindow = sursa.FeedRetention

	firstPoll = 200 * time.Millisecond
	lastPoll  = 2 * time.Second
	// maxStall is how long to wait while nothing arrives. Sursa gives one attempt 10 seconds.
	maxStall = time.Minute
)

// BadAnswer is an error that lies with the receiver or the webhook, not with the asking.
type BadAnswer struct{ Problem string }

func (e *BadAnswer) Error() string { return e.Problem }

// BadAnswerf formats a [BadAnswer].
func BadAnswerf(format string, args ...any) error { return &BadAnswer{fmt.Sprintf(format, args...)} }

// Test sends a test event and says what the receiver answered. Anything but 2xx is a [BadAnswer].
func Test(ctx context.Context, inv *inventory.Inventory, id sursa.ID) (string, error) {
	result, err := inv.Test(ctx, id)
	if err != nil {
		return "", err
	}
	answer := "The receiver " + Answer(result.Outcome)
	if !result.Delivered.Value {
		return "", BadAnswerf("%s. Check that it is up, has the current secret and answers 2xx within 10 seconds", answer)
	}
	return answer, nil
}

// Recovery is the work of getting one webhook's held-up deliveries to its receiver.
type Recovery struct {
	Inventory *inventory.Inventory
	Webhook   sursa.Webhook
	Since     duration.Moment
	DryRun    bool
	Say       func(step string)
	Count     func(arrived, total int) // while it waits
}

// Run tests the receiver, resumes, redelivers and waits. Running it twice is harmless.
func (r Recovery) Run(ctx context.Context) error {
	since := r.Since.Time(r.Inventory.API.Now())
	if r.Webhook.Status == sursa.StatusDisabled {
		health, err := CheckOne(ctx, r.Inventory.API, r.Webhook, since)
		return cmp.Or(err, BadAnswerf("%s. %s", inventory.ErrDisabled, health.Advice()))
	}
	if !r.DryRun {
		answer, err := Test(ctx, r.Inventory, r.Webhook.ID)
		if err != nil {
			return err
		}
		r.Say(answer)
	}
	missing, err := r.missingDeliveries(ctx, since)
	if err != nil {
		return err
	}
	exhausted := withStatus(missing, sursa.DeliveryExhausted)
	if r.DryRun {
		r.describe(len(missing)-len(exhausted), exhausted)
		return nil
	}
	if err := r.release(ctx, missing); err != nil {
		return err
	}
	if len(missing) == 0 {
		r.Say("No delivery is queued or exhausted")
		return nil
	}
	return r.await(ctx, missing)
}

// missingDeliveries returns those that are queued, and those exhausted within the window, oldest first.
func (r Recovery) missingDeliveries(ctx context.Context, since time.Time) ([]sursa.Delivery, error) {
	var missing []sursa.Delivery
	health := Health{Webhook: r.Webhook}
	for page, err := range r.Inventory.API.DeliveryPages(ctx, r.Webhook.ID) {
		if err != nil {
			return nil, err
		}
		for _, delivery := range page.Rows {
			health.add(delivery, since)
			isExhausted := statusOf(delivery) == sursa.DeliveryExhausted && isInWindow(delivery, since)
			if isExhausted || isQueued(delivery) {
				missing = append(missing, delivery)
			}
		}
		if coversWindowAndQueue(page.Rows, since) {
			break
		}
	}
	if caveat := health.Caveat(); caveat != "" {
		r.Say(strings.TrimSuffix(caveat, "."))
	}
	slices.SortFunc(missing, func(a, b sursa.Delivery) int {
		return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.Sequence, b.Sequence))
	})
	return missing, nil
}

func withStatus(deliveries []sursa.Delivery, status string) []sursa.Delivery {
	return slices.DeleteFunc(slices.Clone(deliveries), func(d sursa.Delivery) bool { return statusOf(d) != status })
}

func (r Recovery) describe(queued int, exhausted []sursa.Delivery) {
	r.Say("Would send a test event")
	if r.Webhook.Status == sursa.StatusPaused {
		r.Say("Would resume the webhook")
	}
	for _, delivery := range exhausted {
		r.Say(fmt.Sprintf("Would redeliver %s %s", delivery.EventType, delivery.EventID))
	}
	r.Say(fmt.Sprintf("Would wait for %d queued and %d exhausted deliveries", queued, len(exhausted)))
}

// release gets the deliveries moving again.
func (r Recovery) release(ctx context.Context, missing []sursa.Delivery) error {
	resumed, err := r.Inventory.ResumeIfPaused(ctx, r.Webhook.ID)
	if errors.Is(err, inventory.ErrDisabled) {
		return BadAnswerf("%s", err)
	}
	if err != nil {
		return err
	}
	toSend := withStatus(missing, sursa.DeliveryExhausted)
	if resumed {
		r.Say("Resumed the webhook")
	} else {
		// Its next retry may be a day away, and holds back all the others.
		toSend = append(withStatus(missing, sursa.DeliveryRetrying), toSend...)
	}
	for _, delivery := range toSend {
		if err := r.Inventory.API.Redeliver(ctx, r.Webhook.ID, delivery.ID); err != nil {
			return err
		}
		r.Say(fmt.Sprintf("Redelivering %s %s", delivery.EventType, delivery.EventID))
	}
	return nil
}

func (r Recovery) await(ctx context.Context, missing []sursa.Delivery) error {
	awaited := map[sursa.ID]sursa.Delivery{}
	for _, delivery := range missing {
		awaited[delivery.ID] = delivery
	}
	var stalled time.Duration
	for pause := firstPoll; stalled < maxStall; pause = min(2*pause, lastPoll) {
		if err := r.Inventory.API.Sleep(ctx, pause); err != nil {
			return err
		}
		before := len(awaited)
		err := r.strikeArrived(ctx, awaited, missing[0].CreatedAt)
		arrived := len(missing) - len(awaited)
		if err != nil {
			return fmt.Errorf("%d of %d deliveries arrived, and then %w", arrived, len(missing), err)
		}
		if len(awaited) == 0 {
			r.Say(fmt.Sprintf("%d of %d deliveries arrived", arrived, len(missing)))
			return nil
		}
		r.Count(arrived, len(missing))
		stalled += pause
		if len(awaited) < before {
			stalled = 0
		}
	}
	return BadAnswerf("%d of %d deliveries arrived, and then none for %s. Sursa goes on trying the rest", len(missing)-len(awaited), len(missing), maxStall)
}

// strikeArrived removes the deliveries that have succeeded, and reports one that has failed again.
func (r Recovery) strikeArrived(ctx context.Context, awaited map[sursa.ID]sursa.Delivery, oldest time.Time) error {
	var failure error
	unseen := len(awaited)
	for page, err := range r.Inventory.API.DeliveryPages(ctx, r.Webhook.ID) {
		if err != nil {
			return err
		}
		for _, delivery := range page.Rows {
			earlier, isAwaited := awaited[delivery.ID]
			if !isAwaited {
				continue
			}
			unseen--
			last := lastAttempt(delivery)
			if statusOf(delivery) == sursa.DeliverySucceeded {
				delete(awaited, delivery.ID)
			} else if last.Number > lastAttempt(earlier).Number && !last.Succeeded() {
				answer := r.Inventory.API.ScrubAbout(r.Webhook.URL, Answer(last.Outcome))
				failure = BadAnswerf("for %s the receiver %s. Fix that, and recover again", delivery.EventID, answer)
			}
		}
		if unseen == 0 || sursa.ReachesBack(page.Rows, oldest) {
			break
		}
	}
	return failure
}
