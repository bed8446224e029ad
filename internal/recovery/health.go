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

var problemsWorstFirst = []Problem{Missing, Unknown, Disabled, Paused, Failing, Stalled, HasExhausted, OldSecret, NoProblem}

// Rules adjust what counts as a problem. The zero value is the default.
type Rules struct {
	Since          duration.Moment // the start of the window
	IgnoreWebhooks []sursa.ID
	IgnoreEvents   []sursa.ID
	FailingFor     time.Duration // a younger failure is no problem yet
	MaxSecretAge   time.Duration
}

func (r Rules) ignores(e *event) bool { return slices.Contains(r.IgnoreEvents, e.id) }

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
const ErrFutureWindow = sursa.LastingError("the window starts in the future, which would hide every lost event")

// Health is how a webhook's events fare. Its texts are free of secrets.
type Health struct {
	Webhook     sursa.Webhook // only the id or the URL, if it could not be read
	Description string
	Problem     Problem
	Err         error    // what could not be read
	Notes       []string // worth knowing, but no problem

	Queued          int       // events that wait or are being retried, of any age
	Exhausted       int       // events that Sursa gave up on within the window
	Refused         []Refusal // those of them that a recovery leaves out
	BlockingEventID sursa.ID  // holds up the queue
	OldestQueuedAt  time.Time
	FailingSince    time.Time
	NextAttemptAt   time.Time
	LastSuccessAt   time.Time
	LastAttempt     sursa.Attempt // zero if there was none

	gaveUp            GaveUp
	oldestUndelivered time.Time
	log               *Log // only where a recovery is to follow
	mayHaveLostOlder  bool // the outage began before the log does
}

// Healthy means that each event has arrived or is on its way.
func (h Health) Healthy() bool { return h.Problem == NoProblem }

// Truncated means that the log was too long to read.
func (h Health) Truncated() bool { return errors.Is(h.Err, ErrLogTooLong) }

// worstFirst orders by how much is at stake.
func worstFirst(a, b Health) int {
	byProblem := cmp.Compare(slices.Index(problemsWorstFirst, a.Problem), slices.Index(problemsWorstFirst, b.Problem))
	return cmp.Or(byProblem, cmp.Compare(b.Exhausted, a.Exhausted), cmp.Compare(b.Queued, a.Queued))
}

// CheckOne reads a webhook's log and judges it. It tells read, which may be nil, of each page.
func CheckOne(ctx context.Context, client *sursa.Client, webhook sursa.Webhook, rules Rules, read func(rows int)) Health {
	log, err := rules.readWindow(ctx, client, LogQuery{Webhook: webhook.ID, Read: read})
	health := judge(client, webhook, log, rules)
	if err != nil {
		health.Problem = Unknown
		health.Err = err
	}
	return health
}

// failuresToPause in a row make Sursa pause a webhook.
const failuresToPause = 10

func judge(client *sursa.Client, webhook sursa.Webhook, log *Log, rules Rules) Health {
	now := client.Now()
	queued := slices.DeleteFunc(log.with(Queued), rules.ignores)
	exhausted := slices.DeleteFunc(log.with(Exhausted), rules.ignores)
	h := Health{
		Webhook:       webhook,
		Description:   client.Scrubber().Text(webhook.Description),
		Queued:        len(queued),
		Exhausted:     len(exhausted),
		LastSuccessAt: log.LastSuccessAt,
		LastAttempt:   log.LastAttempt,
		NextAttemptAt: log.nextAttemptAt,
		log:           log,
	}
	h.LastAttempt.Outcome = client.Scrubbed(h.LastAttempt.Outcome, webhook)
	if len(exhausted) > 0 {
		h.gaveUp = GaveUp{Events: len(exhausted), First: exhausted[0].id, Answer: client.Scrubbed(exhausted[0].lastAttempt.Outcome, webhook)}
	}
	for _, e := range exhausted {
		if log.showsRefused(e) {
			h.Refused = append(h.Refused, Refusal{Event: e.id, Answer: client.Scrubbed(e.lastAttempt.Outcome, webhook), OthersArrived: true})
		}
	}
	h.dateTrouble(slices.Concat(queued, exhausted), rules)

	isActive := webhook.Status == sursa.StatusActive
	var isFailing, isStalled bool
	if len(queued) > 0 {
		h.OldestQueuedAt = queued[0].queuedAt
		isStalled = log.isStalled(now)
		if blocker := log.blocker(); blocker != nil {
			h.BlockingEventID = blocker.id
			h.FailingSince = cmp.Or(h.FailingSince, blocker.lastAttempt.AttemptedAt)
			isFailing = rules.FailingFor == 0 || now.Sub(h.FailingSince) >= rules.FailingFor
		} else if isStalled || !isActive {
			h.BlockingEventID = queued[0].id
		}
	}
	hasWaitedLong := !h.oldestUndelivered.IsZero() && now.Sub(h.oldestUndelivered) >= stallAfter
	isOlderThanLog := now.Sub(webhook.CreatedAt) > sursa.FeedRetention
	isPausedByOlder := webhook.Status == sursa.StatusPaused && log.isWhole && log.failures < failuresToPause
	h.mayHaveLostOlder = (log.startsInOutage || isPausedByOlder) && isOlderThanLog && (hasWaitedLong || !isActive)

	switch {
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
	case rules.findsTooOld(webhook.SecretIssuedAt(), now):
		h.Problem = OldSecret
	}
	h.Notes = h.notes(log.UnknownStatuses, now)
	return h
}

func (r Rules) findsTooOld(issuedAt, now time.Time) bool {
	return r.MaxSecretAge > 0 && (issuedAt.IsZero() || now.Sub(issuedAt) > r.MaxSecretAge)
}

// dateTrouble works out since when events have not arrived.
func (h *Health) dateTrouble(undelivered []*event, rules Rules) {
	for _, e := range undelivered {
		h.oldestUndelivered = earlier(h.oldestUndelivered, e.queuedAt)
		h.FailingSince = earlier(h.FailingSince, e.firstFailureAt)
	}
	if h.FailingSince.IsZero() {
		return
	}
	for _, e := range h.log.events { // the present outage may have begun before the window
		if !rules.ignores(e) && e.firstFailureAt.After(h.LastSuccessAt) {
			h.FailingSince = earlier(h.FailingSince, e.firstFailureAt)
		}
	}
}

// leavingSoon is how long before an undelivered event leaves the feed that is noted.
const leavingSoon = 7 * 24 * time.Hour

func (h Health) notes(unknownStatuses []sursa.Status, now time.Time) []string {
	var notes []string
	if h.mayHaveLostOlder {
		notes = append(notes, OlderMayBeLost.String())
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
