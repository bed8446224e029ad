package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Problem is why a webhook is not healthy.
type Problem string

// The problems. A webhook has the first of these that applies.
const (
	Missing      Problem = "missing"
	Unknown      Problem = "unknown" // it or its log could not be read, or its status has a name that we do not know
	Disabled     Problem = "disabled"
	Paused       Problem = "paused"
	Failing      Problem = "failing" // the last attempt at a queued event failed
	Stalled      Problem = "stalled"
	HasExhausted Problem = "exhausted"
	OldSecret    Problem = "old_secret" // only with [Rules.MaxSecretAge]
	NoProblem    Problem = ""
)

var worstFirst = []Problem{Missing, Unknown, Disabled, Paused, Failing, Stalled, HasExhausted, OldSecret, NoProblem}

// Rules adjust what counts as a problem. The zero value is the default.
type Rules struct {
	Since        duration.Moment // the start of the window
	Ignore       []sursa.ID      // webhooks and events
	FailingFor   time.Duration   // a younger failure is no problem yet
	MaxSecretAge time.Duration
}

func (r Rules) ignores(e *event) bool { return slices.Contains(r.Ignore, e.id) }

// readWindow checks the window's start afterwards, when a reply has told Sursa's time.
func (r Rules) readWindow(ctx context.Context, client *sursa.Client, query LogQuery) (*Log, error) {
	since := cmp.Or(r.Since, duration.Moment{Ago: Window})
	query.Since = since.Time(client.Now())
	log, err := ReadLog(ctx, client, query)
	if now := client.Now(); err == nil && since.At.After(now) {
		err = fmt.Errorf("%w; Sursa's time is %s", ErrFutureWindow, duration.Text(now))
	}
	return log, err
}

// ErrFutureWindow refuses a window that holds nothing.
var ErrFutureWindow = errors.New("the window starts in the future, which would hide every lost event")

// Health is how a webhook's events fare. Its texts are free of secrets.
type Health struct {
	Webhook     sursa.Webhook // only the id or the URL, if it could not be read
	Description string
	Problem     Problem
	Err         error    // what could not be read
	Notes       []string // worth knowing, but no problem

	Queued          int        // events that wait or are being retried, of any age
	Exhausted       int        // events that Sursa gave up on within the window
	Refused         []sursa.ID // those of them that the receiver is known to refuse
	BlockingEventID sursa.ID   // holds up the queue
	OldestQueuedAt  time.Time
	FailingSince    time.Time
	NextAttemptAt   time.Time
	LastSuccessAt   time.Time
	LastAttempt     sursa.Attempt // zero if there was none

	oldestUndelivered time.Time
	mayHaveLostOlder  bool // the outage began before the log does
}

// Healthy means that each event has arrived or is on its way.
func (h Health) Healthy() bool { return h.Problem == NoProblem }

// Truncated means that the log was too long to read.
func (h Health) Truncated() bool { return errors.Is(h.Err, ErrLogTooLong) }

// WorstFirst orders by how much is at stake.
func WorstFirst(a, b Health) int {
	byProblem := cmp.Compare(slices.Index(worstFirst, a.Problem), slices.Index(worstFirst, b.Problem))
	return cmp.Or(byProblem, cmp.Compare(b.Exhausted, a.Exhausted), cmp.Compare(b.Queued, a.Queued))
}

// CheckOne reads a webhook's log and judges it. It tells read, which may be nil, of each page.
func CheckOne(ctx context.Context, client *sursa.Client, webhook sursa.Webhook, rules Rules, read func(rows int)) Health {
	log, err := rules.readWindow(ctx, client, LogQuery{Webhook: webhook.ID, Read: read})
	health := judge(client, webhook, log, rules)
	if err != nil {
		health.Problem, health.Err = Unknown, err
	}
	return health
}

func judge(client *sursa.Client, webhook sursa.Webhook, log *Log, rules Rules) Health {
	now := client.Now()
	queued, exhausted := slices.DeleteFunc(log.with(Queued), rules.ignores), slices.DeleteFunc(log.with(Exhausted), rules.ignores)
	h := Health{
		Webhook: webhook, Description: client.Scrubber().Text(webhook.Description), Queued: len(queued), Exhausted: len(exhausted),
		LastSuccessAt: log.LastSuccessAt, LastAttempt: log.LastAttempt, NextAttemptAt: log.nextAttemptAt,
	}
	if h.LastAttempt.Error != nil {
		h.LastAttempt.Error = new(client.Scrubber().WithURL(webhook.URL).Text(*h.LastAttempt.Error))
	}
	for _, e := range slices.Concat(queued, exhausted) {
		h.oldestUndelivered, h.FailingSince = earlier(h.oldestUndelivered, e.queuedAt), earlier(h.FailingSince, e.firstFailureAt)
		if !e.isInQueue && e.isRefused() {
			h.Refused = append(h.Refused, e.id)
		}
	}
	for _, e := range log.events { // the present outage may have begun before the window
		if !h.FailingSince.IsZero() && !rules.ignores(e) && e.firstFailureAt.After(log.LastSuccessAt) {
			h.FailingSince = earlier(h.FailingSince, e.firstFailureAt)
		}
	}

	isActive, isFailing, isStalled := webhook.Status == sursa.StatusActive, false, false
	if len(queued) > 0 {
		h.OldestQueuedAt = queued[0].queuedAt
		if blocker := log.blocker(); blocker != nil {
			h.BlockingEventID, h.FailingSince = blocker.id, cmp.Or(h.FailingSince, blocker.lastAttempt.AttemptedAt)
			isFailing = rules.FailingFor == 0 || now.Sub(h.FailingSince) >= rules.FailingFor
		}
		isStalled = log.isStalled(now)
		if h.BlockingEventID == "" && (isStalled || !isActive) {
			h.BlockingEventID = queued[0].id
		}
	}
	isHeldUp := !isActive || !h.oldestUndelivered.IsZero() && now.Sub(h.oldestUndelivered) >= stallAfter
	h.mayHaveLostOlder = log.startsInOutage && isHeldUp && now.Sub(webhook.CreatedAt) > sursa.FeedRetention

	switch issuedAt := webhook.SecretIssuedAt(); {
	case webhook.Status == sursa.StatusDisabled:
		h.Problem = Disabled
	case webhook.Status == sursa.StatusPaused:
		h.Problem = Paused
	case !isActive:
		h.Problem = Unknown
	case isFailing:
		h.Problem = Failing
	case isStalled:
		h.Problem = Stalled
	case h.Exhausted > 0:
		h.Problem = HasExhausted
	case rules.MaxSecretAge > 0 && (issuedAt.IsZero() || now.Sub(issuedAt) > rules.MaxSecretAge):
		h.Problem = OldSecret
	}
	h.Notes = h.notes(log.UnknownStatuses, now)
	return h
}

// leavingSoon is how long before an undelivered event leaves the feed that is noted.
const leavingSoon = 7 * 24 * time.Hour

const olderMayBeLost = "The outage began before the 30 days that Sursa keeps, so older events may be lost for good."

func (h Health) notes(unknownStatuses []sursa.Status, now time.Time) []string {
	var notes []string
	if h.mayHaveLostOlder {
		notes = append(notes, olderMayBeLost)
	}
	if leavesAt := h.oldestUndelivered.Add(sursa.FeedRetention); !h.oldestUndelivered.IsZero() && leavesAt.Sub(now) < leavingSoon {
		notes = append(notes, "Undelivered events leave the feed from "+duration.Text(leavesAt)+" on, and are then lost for good.")
	}
	for _, eventType := range h.Webhook.EventSet() {
		if hint := sursa.Misspelling(eventType); hint != "" {
			notes = append(notes, hint)
		}
	}
	if len(unknownStatuses) > 0 {
		notes = append(notes, fmt.Sprintf("Deliveries have a status that this version does not know: %q. They are judged by their attempts.", unknownStatuses))
	}
	return notes
}
