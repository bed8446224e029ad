package receiver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// DefaultWait is how long a receiver gets to pick a secret up.
const DefaultWait = 2 * time.Minute

const (
	// inARow is how many equal answers it takes to say that the receiver holds a secret, or refuses it.
	inARow = 5
	// inARowOnceMixed takes over once replicas are known to differ. Behind a load balancer
	// that picks at random, trying again and again would sooner or later give five by luck.
	inARowOnceMixed = 30
	// forgedPosts is more than one, since a receiver that verifies nothing may fail a request by chance.
	forgedPosts = 2

	// Under a rate limit, the gap between two posts doubles from the first of these to the second.
	firstGap   = 250 * time.Millisecond
	longestGap = 8 * time.Second
)

// Outcome is what a receiver's answers prove about a secret.
type Outcome string

// The outcomes. All but the first two mean that we cannot tell.
const (
	Confirmed       Outcome = "confirmed"
	Refused         Outcome = "refused"          // it accepted no event with the secret
	Mixed           Outcome = "mixed"            // it refused the secret after it had accepted it
	AcceptsAnything Outcome = "accepts anything" // a wrong signature too
	ForgeryUnjudged Outcome = "forgery unjudged" // it accepts the secret, but its answer to a wrong signature is no evidence
	NotReached      Outcome = "not reached"      // no answer, or that of a proxy or a rate limiter
	OtherAnswer     Outcome = "other answer"     // such as a 404, which is not about the signature
)

// Confirmation is what [Confirm] has found so far.
type Confirmation struct {
	Outcome           Outcome
	Accepted, Refused int // of the events that were signed with the secret
	Last              Answer
}

// String completes "The receiver …".
func (c Confirmation) String() string {
	switch c.Outcome {
	case Confirmed:
		return "holds this secret: it accepted test events that were signed with it alone, and refused forged ones"
	case Refused:
		return fmt.Sprintf("refuses this secret: to the last of %d test events it %s", c.Refused, c.Last)
	case Mixed:
		return fmt.Sprintf("accepted this secret %d times out of %d, so some of its replicas seem to hold it and others not", c.Accepted, c.Accepted+c.Refused)
	case AcceptsAnything:
		return "accepts anything, a test event with a wrong signature too, so its answers say nothing about the secret"
	case ForgeryUnjudged:
		return fmt.Sprintf("accepts this secret, but may accept any: for a wrong signature it %s", c.Last)
	case NotReached:
		return fmt.Sprintf("is not available: it %s", c.Last)
	}
	return fmt.Sprintf("%s, which says nothing about the secret", c.Last)
}

// ErrSeveralSecrets refuses to confirm two secrets at once, since a receiver accepts an event if it holds either.
var ErrSeveralSecrets = errors.New("only one secret can be confirmed at a time")

// Confirm asks a receiver whether it holds the configuration's secret. Sursa cannot tell, since during an overlap it signs with two.
// It goes on asking for as long as wait, and tells waiting what it has found before each pause.
// An error means that it was interrupted, or could not begin.
func Confirm(ctx context.Context, config Config, wait time.Duration, waiting func(Confirmation)) (Confirmation, error) {
	if len(config.Secrets) > 1 {
		return Confirmation{}, ErrSeveralSecrets
	}
	config.neverReusesConnections = true // a load balancer may pick a replica per connection
	sender, err := NewSender(config)
	if err != nil {
		return Confirmation{}, err
	}

	deadline := config.Clock.Now().Add(wait)
	var t tally
	for {
		t.ask(ctx, sender)
		if ctx.Err() != nil {
			return t.Confirmation, ctx.Err()
		}
		if t.isFinal() {
			return t.Confirmation, nil
		}
		pause, goesOn := t.nextPause(deadline.Sub(config.Clock.Now()))
		if !goesOn {
			return t.Confirmation, nil
		}
		if t.acceptedInARow == 0 {
			waiting(t.Confirmation)
		}
		if err := transport.Sleep(ctx, config.Clock, pause); err != nil {
			return t.Confirmation, err
		}
	}
}

// tally is a confirmation under way.
type tally struct {
	Confirmation
	acceptedInARow, refusedInARow int
	failures                      int           // answers that were not 2xx
	refusedForgery                bool          // that was the last post
	isMixed                       bool          // a refusal came after an acceptance
	hasSlowedDown                 bool          // so the count that a rate limit has just cut short may succeed next time
	gap                           time.Duration // between any two posts
}

// ask posts the next event. Each forged one is followed by one with the secret,
// so that its refusal cannot be the start of a rate limit or an outage.
func (t *tally) ask(ctx context.Context, sender *Sender) {
	event := sender.testEvent()
	needed := inARow
	if t.isMixed {
		needed = inARowOnceMixed
	}
	if t.acceptedInARow >= needed-forgedPosts && !t.refusedForgery {
		t.noteForged(sender.Post(ctx, event.signedWith(0, verify.NewSecret()), never))
		return
	}
	t.noteGenuine(sender.Post(ctx, event, never))
	t.refusedForgery = false
	if t.acceptedInARow == needed {
		t.Outcome = Confirmed
	}
}

func (t *tally) noteGenuine(answer Answer) {
	t.Last = answer
	t.hasSlowedDown = false
	switch {
	case answer.Accepted():
		t.Accepted++
		t.acceptedInARow++
		t.refusedInARow = 0
		return
	case answer.RefusesSignature():
		t.Refused++
		t.refusedInARow++
		t.acceptedInARow = 0
		t.failures++
		t.isMixed = t.Accepted > 0
		t.Outcome = Refused
	case answer.IsEvidence():
		t.startAgain(OtherAnswer)
	default:
		t.startAgain(NotReached)
	}
	if t.isMixed {
		t.Outcome = Mixed
	}
}

func (t *tally) noteForged(answer Answer) {
	t.Last = answer
	switch {
	case answer.Accepted():
		t.Outcome = AcceptsAnything
	case answer.IsEvidence():
		t.refusedForgery = true
	default:
		t.startAgain(ForgeryUnjudged)
	}
}

// startAgain follows an answer that is neither for nor against the secret. It may be that of
// the very replica which lacks it, so the count starts again, at a pace that a rate limit allows.
func (t *tally) startAgain(outcome Outcome) {
	wasCounting := t.acceptedInARow+t.refusedInARow > 0
	t.hasSlowedDown = wasCounting && t.Last.IsBusy() && t.gap < longestGap
	if t.hasSlowedDown {
		t.gap = min(max(firstGap, 2*t.gap), longestGap)
	}
	t.acceptedInARow = 0
	t.refusedInARow = 0
	t.failures++
	t.Outcome = outcome
}

func (t *tally) isFinal() bool {
	return t.Outcome == Confirmed || t.Outcome == AcceptsAnything || t.Last.IsMisconfigured()
}

// nextPause lets a count that is under way finish even when no time is left, so that no outcome rests on a few answers.
func (t *tally) nextPause(left time.Duration) (pause time.Duration, goesOn bool) {
	if t.acceptedInARow > 0 {
		return t.gap, true
	}
	if left <= t.Last.Pause {
		isCountingRefusals := t.Outcome == Refused && t.refusedInARow < inARow
		return max(t.gap, t.Last.Pause), isCountingRefusals || (t.hasSlowedDown && t.Last.Pause <= longestGap)
	}
	return max(t.gap, min(backoff(t.Last, t.failures-1), left)), true
}
