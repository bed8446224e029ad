package recovery

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Advice says what to do about an unhealthy webhook. Commands stand in backticks, ready to paste but for URL.
func (h Health) Advice() string {
	switch h.Problem {
	case Missing:
		return "This API key has no such webhook. If it was deleted, create it again with terraform apply. Then run " +
			quoted("replay", "-webhook", "NEW_ID", "-since", "30d", "-to", "URL") + ", with the new secret."
	case Unknown:
		return h.adviceForUnknown()
	case Disabled:
		return "It is disabled, because its receiver answered 410. Fix the receiver, and replace the webhook with terraform apply -replace. " +
			"Then run `" + h.ReplayCommand() + "`, with the new secret."
	case Stalled:
		return "Sursa has stopped working on its queue. Run " + h.recoverCommand() + ". " + h.howToGetThemNow()
	case OldSecret:
		if h.Webhook.SecretIssuedAt().IsZero() {
			return "Sursa does not say how old its secret is. Go by the rotated_at of its rotation resource instead."
		}
		return "Its secret dates from " + duration.Text(h.Webhook.SecretIssuedAt()) + ". Rotate it: change a trigger, or set rotate_after."
	case NoProblem:
		return ""
	}
	if h.Problem == HasExhausted && len(h.Refused) == h.Exhausted {
		return h.adviceForRefused()
	}
	advice := howToFix(h.LastAttempt.Outcome) + ", then run " + h.recoverCommand() + "."
	if h.LastAttempt.Succeeded() || h.LastAttempt.AttemptedAt.IsZero() {
		advice = "Run " + h.recoverCommand() + "."
	} else if h.Queued > 1 {
		advice += " If it refuses just that event, recover says how to get the others through."
	}
	if h.Exhausted > 0 {
		advice = "Sursa gave up on " + Count(h.Exhausted, "event") + ". " + advice
	}
	return advice
}

func (h Health) adviceForUnknown() string {
	switch {
	case h.Err == nil:
		return fmt.Sprintf("This version does not know the status %q. Look at the webhook in Sursa.", h.Webhook.Status)
	case sursa.IsUnauthorized(h.Err):
		return fmt.Sprintf("Sursa refused the API key: %s.", h.Err)
	}
	return fmt.Sprintf("It could not be read, so events may be missing: %s.", h.Err)
}

// adviceForRefused keeps such an event out of the ordered queue until the receiver has been seen to accept it.
func (h Health) adviceForRefused() string {
	id, first := string(h.Webhook.ID), string(h.Refused[0])
	which := first
	if len(h.Refused) > 1 {
		which = "each of " + Join(h.Refused, ", ")
	}
	return "The receiver refuses " + which + ", while it accepts other events. Once that is fixed, try it with " +
		quoted("replay", first, "-webhook", id, "-to", "URL") + ", which holds up nothing. " +
		"When that works, " + quoted("recover", id, "-event", first) + " clears it. To give it up instead, add -ignore " + first + " to status and recover each time."
}

// howToFix says what a failure points at.
func howToFix(outcome sursa.Outcome) string {
	if code := outcome.StatusCode; code != nil && (*code == http.StatusUnauthorized || *code == http.StatusForbidden) {
		return "The receiver may hold another secret. Give it the webhook's current one"
	}
	return "Fix the receiver"
}

func (h Health) recoverCommand() string { return quoted("recover", string(h.Webhook.ID)) }

// howToGetThemNow goes round the queue, and leaves out the events that the receiver refuses.
func (h Health) howToGetThemNow(refused ...sursa.ID) string {
	words := []string{"replay", "-webhook", string(h.Webhook.ID), "-since", h.replaySince()}
	if skipped := slices.Concat(refused, h.Refused); len(skipped) > 0 {
		words = append(words, "-skip", Join(skipped, ","))
	}
	return "To get the waiting events to the receiver without Sursa's queue, run " + quoted(append(words, "-to", "URL")...) + "."
}

// ReplayCommand returns the command that sends what a webhook has missed, once the webhook itself is gone.
// It leaves out the receiver's URL, which may hold a token.
func (h Health) ReplayCommand() string {
	words := []string{"replay", "-since", h.replaySince(), "-events", strings.Join(h.Webhook.EventSet(), ",")}
	if strings.EqualFold(h.Webhook.Payload, "thin") {
		words = append(words, "-payload", "thin")
	}
	return Command(append(words, "-to", "URL")...)
}

func (h Health) replaySince() string {
	if h.oldestUndelivered.IsZero() || h.mayHaveLostOlder || h.Err != nil {
		return "30d"
	}
	return duration.Text(h.oldestUndelivered.Add(-time.Minute)) // a delivery is queued a moment after its event
}

// BeyondFeed says that the feed does not go back as far as was asked, or returns "".
func BeyondFeed(since, now time.Time) string {
	oldest := now.Add(-sursa.FeedRetention)
	// A span of exactly 30 days is measured a moment before this check.
	if since.IsZero() || oldest.Sub(since) < time.Hour {
		return ""
	}
	return fmt.Sprintf("The feed keeps 30 days, so it has no events from %s to %s.", duration.Text(since), duration.Text(oldest))
}
