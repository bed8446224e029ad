package receiver

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const (
	briefRetries = 3
	firstWait    = 500 * time.Millisecond
	longestWait  = 2 * time.Second
	maxPause     = 5 * time.Minute // that replay grants a receiver
)

// RetryPolicy says whether to post again after a failure, and when. Each serves one message.
// None repeats a post that timed out: the receiver has that event, and may be at a breakpoint.
type RetryPolicy func(failure Answer) (wait time.Duration, again bool)

func never(Answer) (time.Duration, bool) { return 0, false }

func backoff(failure Answer, retries int) time.Duration {
	return max(failure.Pause, retryablehttp.DefaultBackoff(firstWait, longestWait, retries, nil))
}

// Briefly outlasts a hiccup.
func (s *Sender) Briefly() RetryPolicy {
	retries := 0
	return func(failure Answer) (time.Duration, bool) {
		mayPass := (failure.Status == 0 && !failure.IsMisconfigured()) || transport.IsTransient(failure.Status)
		isAtWork := failure.Failure == TimedOut && failure.WasSent
		if !mayPass || isAtWork || failure.Pause > maxPause || retries == briefRetries {
			return 0, false
		}
		wait := backoff(failure, retries)
		retries++
		s.Say(fmt.Sprintf("The receiver %s; trying again in %s.", failure, duration.SpanText(wait)))
		return wait, true
	}
}

// busyPatience is how long a probe waits for a rate limiter or a proxy to let it through.
const busyPatience = 30 * time.Second

func (s *Sender) whileBusy() RetryPolicy {
	deadline := s.Clock.Now().Add(busyPatience)
	retries := 0
	return func(failure Answer) (time.Duration, bool) {
		wait := backoff(failure, retries)
		retries++
		return wait, failure.IsBusy() && !s.Clock.Now().Add(wait).After(deadline)
	}
}

// maxCrashes is how often an event may end in a dropped connection before it is taken for the cause.
const maxCrashes = 3

// PostWhenUp waits without limit for a receiver that is away or asks for a pause.
//
// A port may drop every connection while its container restarts, or this very event may be what crashes the receiver.
// So after a dropped connection it waits until a test event gets an answer, and only then tries the event again.
func (s *Sender) PostWhenUp(ctx context.Context, m Message) Answer {
	var announce sync.Once
	while := func(isDown func(Answer) bool) RetryPolicy {
		retries := 0
		return func(failure Answer) (time.Duration, bool) {
			if !isDown(failure) {
				return 0, false
			}
			announce.Do(func() { s.Say(fmt.Sprintf("The receiver %s. Waiting for it; events keep their order.", failure)) })
			retries++
			return backoff(failure, retries-1), true
		}
	}
	isAway := func(a Answer) bool { return a.IsBusy() || (a.IsUnreachable() && !a.IsMisconfigured()) }
	isAwayOrDrops := func(a Answer) bool { return isAway(a) || a.Failure == Dropped }

	for crashes := 1; ; crashes++ {
		answer := s.Post(ctx, m, while(isAway))
		if answer.Failure != Dropped || crashes == maxCrashes || ctx.Err() != nil {
			return answer
		}
		s.Post(ctx, s.testEvent(), while(isAwayOrDrops))
		if ctx.Err() != nil {
			return answer
		}
	}
}
