package recovery

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Program is the command that users type.
const Program = "terraform-provider-sursa"

// Answer says what a receiver answered, such as "answered 503 in 4 ms".
func Answer(outcome sursa.Outcome) string {
	answer := "did not answer"
	if outcome.StatusCode != nil {
		answer = fmt.Sprintf("answered %d in %d ms", *outcome.StatusCode, outcome.DurationMS)
	}
	if outcome.Error != nil && *outcome.Error != "" {
		answer += ": " + *outcome.Error
	}
	return answer
}

// ReplayCommand returns the command that sends what a webhook has missed, once it is replaced.
// It leaves out the receiver's URL, which may hold a token.
func (h Health) ReplayCommand() string {
	since := "30d"
	if !h.OldestUndelivered.IsZero() && !h.hasLongQueue {
		// A delivery is queued a moment after its event.
		since = h.OldestUndelivered.Add(-time.Minute).UTC().Format(time.RFC3339)
	}
	return fmt.Sprintf("%s replay -since %s -events %s -to URL", Program, since, shellWord(strings.Join(h.Webhook.EventSet(), ",")))
}

// Advice says what to do about an unhealthy webhook.
func (h Health) Advice() string {
	recoverCommand := Program + " recover " + shellWord(string(h.Webhook.ID))
	status := h.Webhook.Status
	switch {
	case h.Healthy():
		return ""
	case status == sursa.StatusDisabled:
		return "Fix the receiver and replace the webhook. Then run `" + h.ReplayCommand() + "`, with the new secret."
	case status != sursa.StatusActive && status != sursa.StatusPaused:
		return "This version does not know that status. Look at the webhook in Sursa."
	case h.LastAttempt.Succeeded():
		return "The receiver works again. Run `" + recoverCommand + "`."
	}
	return "Fix the receiver, then run `" + recoverCommand + "`."
}

// Caveat says what a report could not take into account, or returns "".
func (h Health) Caveat() string {
	if len(h.UnknownStatuses) == 0 {
		return ""
	}
	return fmt.Sprintf("Webhook %s has deliveries with a status that this version does not know: %q. "+
		"They are judged by their last attempt, and recover leaves them alone: use replay for them.", h.Webhook.ID, h.UnknownStatuses)
}

// BeyondFeed says that the feed does not go back as far as was asked, or returns "".
func BeyondFeed(since, now time.Time) string {
	oldest := now.Add(-sursa.FeedRetention)
	// A span of exactly 30 days is measured a moment before this check.
	if since.IsZero() || oldest.Sub(since) < time.Hour {
		return ""
	}
	return fmt.Sprintf("The feed keeps 30 days, so it has no events from %s to %s.", since.UTC().Format(time.RFC3339), oldest.Format(time.RFC3339))
}

var plainWord = regexp.MustCompile(`^[\w.,:-]+$`)

// shellWord keeps a command safe to paste, whatever the server calls things.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
