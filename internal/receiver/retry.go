package receiver

import (
	"fmt"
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

// WhileDown waits without limit for a receiver that is away or asks for a pause, and says so once.
// A dropped connection gets only brief retries, since this very event may be what crashes the receiver.
func (s *Sender) WhileDown() RetryPolicy {
	retries, drops := 0, 0
	return func(failure Answer) (time.Duration, bool) {
		isDown := (failure.IsUnreachable() && !failure.IsMisconfigured()) || failure.IsBusy()
		if failure.Failure == Dropped {
			drops++
			isDown = drops <= briefRetries
		}
		if isDown && retries == 0 {
			s.Say(fmt.Sprintf("The receiver %s. Waiting for it; events keep their order.", failure))
		}
		retries++
		return backoff(failure, retries-1), isDown
	}
}
