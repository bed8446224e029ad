package forward

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const (
	tick = 500 * time.Millisecond
	// Sursa cannot list ids alone, so a poll that finds nothing still costs the newest event's bytes.
	// Large events make polls rarer, to keep within this.
	idleBytesPerSecond = 50_000
	troubleWait        = 5 * time.Second
)

// Listener is the work of posting new events as they reach the feed.
type Listener struct {
	Client *sursa.Client
	Sender *receiver.Sender // nil to post nothing
	Selection
	Start Position // the zero value is now

	Ready    func()
	Finished func(event sursa.RawEvent, answer receiver.Answer) // the answer is zero without a sender
	Say      func(string)                                       // of trouble with Sursa, which is asked again

	feed      *feed
	sweep     *sweep
	pollDebt  time.Duration // how long until the next poll
	isTrouble bool
}

// Run posts events in the feed's order, each once, until the context ends or something fails for good.
// Once it has said that it is ready, its error is a [Stopped].
func (l *Listener) Run(ctx context.Context) (err error) {
	if l.feed, err = openFeed(ctx, l.Client, l.Start, l.Selection); err != nil {
		return err
	}
	if l.Start.After == "" && l.Start.Since.IsZero() {
		if err := l.skipToNow(ctx); err != nil {
			return err
		}
	}
	l.sweep = newSweep(l.feed)
	defer l.sweep.end()
	l.Ready()
	for err == nil {
		err = l.step(ctx)
	}
	stopped, isStopped := errors.AsType[*Stopped](err)
	if !isStopped {
		stopped = &Stopped{Cause: err}
	}
	stopped.Position = new(l.feed.position())
	return stopped
}

// skipToNow finishes with the events that are there already.
func (l *Listener) skipToNow(ctx context.Context) error {
	for got, err := range l.Client.FeedPages(ctx, sursa.EventFilter{Limit: 1}, 0) {
		if err != nil {
			return err
		}
		for _, event := range got.Rows {
			e := l.feed.entryOf(event)
			l.feed.finish(e)
			if !e.isFuture {
				return nil
			}
		}
	}
	l.feed.start.Since = l.Client.Now().Add(-sursa.FeedRetention).Truncate(time.Second) // so whatever comes is new
	return nil
}

// step is one tick's work. Trouble with Sursa is an error only if it will not pass.
func (l *Listener) step(ctx context.Context) error {
	var err error
	if l.pollDebt -= tick; l.pollDebt <= 0 {
		err = l.poll(ctx)
	}
	if err == nil && !l.isTrouble {
		err = l.postLate(ctx)
	}
	if err == nil {
		return l.Client.Sleep(ctx, tick)
	}
	_, isStopped := errors.AsType[*Stopped](err)
	_, isSpool := errors.AsType[*SpoolError](err)
	if isStopped || isSpool || ctx.Err() != nil || sursa.IsUnauthorized(err) {
		return err
	}

	wait := troubleWait
	if asked, isLimited := errors.AsType[*transport.WaitError](err); isLimited {
		wait = max(wait, asked.Wait)
		l.Say("Sursa asks for a pause of " + duration.SpanText(wait) + ". Waiting; no event is lost.")
	} else if !l.isTrouble {
		l.Say(fmt.Sprintf("Could not read the feed, and will try again: %s.", err))
	}
	l.isTrouble, l.pollDebt = true, 0
	return l.Client.Sleep(ctx, wait)
}

// poll posts what has come after the position.
func (l *Listener) poll(ctx context.Context) error {
	var events spool
	defer events.close()
	var all []entry // of any type, newest first
	bytes := 0
	err := l.feed.readNew(ctx, &events, nil, func(got page) {
		bytes += got.bytes
		for _, event := range got.events {
			all = append(all, l.feed.entryOf(event))
		}
	})
	if err != nil {
		return err
	}
	if l.isTrouble {
		l.isTrouble = false
		l.Say("The feed can be read again.")
	}
	if stopped := l.post(ctx, &events, l.feed.finish); stopped != nil {
		return stopped
	}

	// The position also moves past the events that were not wanted.
	l.pollDebt = time.Duration(bytes) * time.Second / idleBytesPerSecond
	if newest := slices.IndexFunc(all, func(e entry) bool { return !e.isFuture }); newest >= 0 {
		l.feed.finish(all[newest])
		l.pollDebt = 0
	}
	l.sweep.note(all)
	return nil
}

// postLate posts what the sweep finds behind the position.
func (l *Listener) postLate(ctx context.Context) error {
	var events spool
	defer events.close()
	if err := l.sweep.step(ctx, &events); err != nil {
		return err
	}
	left := idsOf(events.entries)
	if stopped := l.post(ctx, &events, func(entry) { left = left[1:] }); stopped != nil {
		stopped.Left = left
		return stopped
	}
	return nil
}

// post goes on past a refusal, and stops only for what would meet every event.
func (l *Listener) post(ctx context.Context, events *spool, finish func(entry)) *Stopped {
	for _, e := range slices.Backward(events.entries) {
		event, err := events.read(e)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return &Stopped{Cause: err}
		}
		m, answer := l.message(event), receiver.Answer{}
		if l.Sender != nil {
			answer = l.Sender.Post(ctx, m, l.Sender.WhileDown())
			if !answer.Accepted() && (ctx.Err() != nil || answer.IsMisconfigured()) {
				return stoppedAt(ctx, e.id, answer)
			}
		}
		finish(e)
		event.JSON = m.Body
		l.Finished(event, answer)
	}
	return nil
}
