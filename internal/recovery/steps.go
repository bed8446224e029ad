package recovery

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Action is what a step does.
type Action int

// The actions, in the order in which a recovery takes them.
const (
	SendTest   Action = iota
	Resume            // a paused webhook
	PushHead          // have the event that holds up the queue tried now, since its next retry may be a day away
	AwaitQueue        // until it has drained
	Redeliver         // an exhausted event, and wait for it
	LeaveOut          // an exhausted event that the receiver may refuse
)

// Step is one part of a recovery.
type Step struct {
	Action    Action
	Event     sursa.ID
	EventType string
	Attempt   int           // that pushing the head spends
	Answer    sursa.Outcome // why an event is left out
	Queued    int

	events []*event
}

// String completes "Would …".
func (s Step) String() string {
	switch s.Action {
	case SendTest:
		return "send a test event"
	case Resume:
		return "resume the webhook"
	case PushHead:
		return "retry " + s.subject()
	case AwaitQueue:
		return "wait for " + english.Plural(s.Queued, "queued event", "")
	case Redeliver:
		return "redeliver " + s.subject()
	}
	return fmt.Sprintf("leave out %s, for which the receiver %s", s.Event, s.Answer)
}

func (s Step) subject() string {
	subject := fmt.Sprintf("%s %s", s.EventType, s.Event)
	if s.Action == PushHead {
		subject += fmt.Sprintf(" now, which spends attempt %d of %d", s.Attempt, attemptsPerDelivery)
	}
	return subject
}

func stepFor(action Action, e *event) Step {
	return Step{Action: action, Event: e.id, EventType: e.eventType, events: []*event{e}}
}

// stepsFor returns what it takes to get every held-up event to the receiver.
// The queue drains first. Then each exhausted event goes alone, so that one which fails holds up as little as it can.
func stepsFor(h Health, rules Rules) []Step {
	var steps []Step
	queued := slices.DeleteFunc(h.log.with(Queued), rules.ignores)
	if isDraining := h.Healthy() && len(queued) > 0; !isDraining {
		steps = append(steps, Step{Action: SendTest})
	}

	// Where redeliveries are rows of their own, a second could only join the end of the queue, and hold that up again.
	head := h.log.events[h.BlockingEventID]
	if h.Problem == Paused {
		steps = append(steps, Step{Action: Resume})
	} else if head != nil && head.rows == 1 && !rules.ignores(head) {
		push := stepFor(PushHead, head)
		push.Attempt = head.failures%attemptsPerDelivery + 1
		steps = append(steps, push)
	}
	if len(queued) > 0 {
		steps = append(steps, Step{Action: AwaitQueue, Queued: len(queued), events: queued})
	}

	for _, e := range h.log.with(Exhausted) {
		if !rules.ignores(e) && !h.log.showsRefused(e) {
			steps = append(steps, stepFor(Redeliver, e))
		}
	}
	for _, refusal := range h.Refused {
		steps = append(steps, Step{Action: LeaveOut, Event: refusal.Event, Answer: refusal.Answer})
	}
	return steps
}

// stepsForNamed redelivers one event, whatever became of it.
func stepsForNamed(h Health, id sursa.ID) ([]Step, error) {
	advice := Advice{Webhook: h.Webhook}
	e := h.log.events[id]
	if e == nil {
		return nil, &BadAnswer{advice.finding(NotInLog{id}).advising(SendFromFeed{Replay{Events: []sursa.ID{id}, Webhook: h.Webhook.ID}})}
	}
	if h.Problem == Paused {
		return nil, &BadAnswer{advice.finding(IsPaused).advising(Recover{})}
	}
	return []Step{stepFor(Redeliver, e)}, nil
}
