package recovery

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Finding is a fact about a webhook, which reads the same in every front. It claims no more than Sursa has shown.
type Finding = fmt.Stringer

// Circumstance is a finding without particulars.
type Circumstance string

// The circumstances.
const (
	NoSuchWebhook    Circumstance = "This API key has no such webhook."
	IsDisabled       Circumstance = "It is disabled, because its receiver answered 410."
	IsPaused         Circumstance = "It is paused, so a redelivery would only wait."
	QueueIsStalled   Circumstance = "Sursa has stopped working on its queue."
	SecretAgeUnknown Circumstance = "Sursa does not say how old its secret is. Go by the rotated_at of its rotation resource instead."
	OlderMayBeLost   Circumstance = "The outage began before the 30 days that Sursa keeps, so older events may be lost for good. Have the receiver read the current content from Sursa's API."
)

func (c Circumstance) String() string { return string(c) }

// Unreadable is a webhook or a log that could not be read.
type Unreadable struct{ Err error }

func (f Unreadable) String() string {
	if sursa.IsUnauthorized(f.Err) {
		return fmt.Sprintf("Sursa refused the API key: %s.", f.Err)
	}
	return fmt.Sprintf("It could not be read, so events may be missing: %s.", f.Err)
}

// UnknownStatus is a webhook's status under a name that we do not know.
type UnknownStatus struct{ Status sursa.Status }

func (f UnknownStatus) String() string {
	return fmt.Sprintf("This version does not know the status %q. Look at the webhook in Sursa.", f.Status)
}

// SecretIsOld is a secret that is older than [Rules.MaxSecretAge].
type SecretIsOld struct{ IssuedAt time.Time }

func (f SecretIsOld) String() string {
	return "Its secret dates from " + duration.Text(f.IssuedAt) + ". Rotate it: change a trigger, or set rotate_after."
}

// GaveUp counts the exhausted events, and gives the last answer to the oldest.
type GaveUp struct {
	Events int
	First  sursa.ID
	Answer sursa.Outcome
}

func (f GaveUp) String() string {
	return fmt.Sprintf("Sursa gave up on %s. For %s the receiver %s.", english.Plural(f.Events, "event", ""), f.First, f.Answer)
}

// Refusal is an exhausted event whose last answer may be about that very event.
type Refusal struct {
	Event  sursa.ID
	Answer sursa.Outcome
	// OthersArrived tells that a real event has arrived since. Otherwise only a test event has.
	OthersArrived bool
}

func (f Refusal) String() string {
	since := "a test event"
	if f.OthersArrived {
		since = "other events"
	}
	return fmt.Sprintf("For %s the receiver %s, and it has accepted %s since.", f.Event, f.Answer, since)
}

// TestFailed is a test event that the receiver did not accept.
type TestFailed struct{ Answer sursa.Outcome }

func (f TestFailed) String() string { return fmt.Sprintf("The receiver %s.", f.Answer) }

// DownAgain is a failed attempt, after which a test event failed too.
type DownAgain struct {
	Event  sursa.ID
	Answer sursa.Outcome
}

func (f DownAgain) String() string {
	return fmt.Sprintf("For %s the receiver %s, and it fails a test event too.", f.Event, f.Answer)
}

// HoldsUp is an event at the head of the queue that has just failed, although a test event passes.
type HoldsUp struct {
	Event  sursa.ID
	Answer sursa.Outcome
	Behind int // queued events
}

func (f HoldsUp) String() string {
	heldUp := "all new events"
	if f.Behind > 0 {
		heldUp = english.Plural(f.Behind, "queued event", "") + " and all new ones"
	}
	return fmt.Sprintf("For %s the receiver %s, although it accepts a test event. That event now holds up %s, for up to three days.", f.Event, f.Answer, heldUp)
}

// StillWaiting counts the events that a repair has stopped waiting for.
type StillWaiting struct{ Events int }

func (f StillWaiting) String() string {
	return "Nothing has arrived for a minute, so " + english.Plural(f.Events, "event", "") + " must wait for Sursa."
}

// NextAttempt is when Sursa tries the head of the queue again.
type NextAttempt struct{ At time.Time }

func (f NextAttempt) String() string { return "Its next attempt is at " + duration.Text(f.At) + "." }

// NotInLog is an event that was named, and that Sursa never queued for the webhook.
type NotInLog struct{ Event sursa.ID }

func (f NotInLog) String() string {
	return fmt.Sprintf("Its log has no event %s, so Sursa cannot redeliver it.", f.Event)
}

// Tally is how far a repair has got.
type Tally struct{ Arrived, Total int }

func (f Tally) String() string { return f.clause() + "." }

func (f Tally) clause() string {
	return fmt.Sprintf("%d of %d %s arrived", f.Arrived, f.Total, english.PluralWord(f.Total, "delivery", ""))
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
