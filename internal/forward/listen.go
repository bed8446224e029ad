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

	Ready func()
	// Finished gets the zero answer without a sender. Its error stops the listener.
	Finished func(event sursa.RawEvent, answer receiver.Answer) error
	Say      func(string) // of trouble with Sursa, which is asked again

	feed      *feed
	sweep     *sweep
	pollDebt  time.Duration // how long until the next poll
	isTrouble bool
}

// Run posts events in the feed's order, each once, until the context ends or something fails for good.
// Once it has said that it is ready, its error is a [Stopped].
func (l *Listener) Run(ctx context.Context) error {
	if err := l.prepare(ctx); err != nil {
		return err
	}
	l.Ready()
	var err error
	for err == nil {
		err = l.step(ctx)
	}
	stopped, isStopped := errors.AsType[*Stopped](err)
	if !isStopped {
		stopped = &Stopped{Cause: err}
	}
	l.sweepOnceMore(ctx, stopped)
	stopped.Position = new(l.feed.position())
	return stopped
}

func (l *Listener) prepare(ctx context.Context) (err error) {
	if l.feed, err = openFeed(ctx, l.Client, l.Start, l.Selection); err != nil {
		return err
	}
	if l.Start.After == "" && l.Start.Since.IsZero() {
		if err := l.skipToNow(ctx); err != nil {
			return err
		}
	}
	l.sweep, err = startSweeping(ctx, l.feed)
	return err
}

// skipToNow finishes with the events that are there already.
func (l *Listener) skipToNow(ctx context.Context) error {
	for page, err := range l.Client.FeedPager(sursa.EventFilter{Limit: 1}).Pages(ctx) {
		if err != nil {
			return err
		}
		for _, event := range page.Rows {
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
	l.pollDebt -= tick
	if l.pollDebt <= 0 {
		err = l.poll(ctx)
	}
	if err == nil && l.sweep.isDue() {
		err = l.postLate(ctx)
	}
	if err == nil {
		return l.Client.Sleep(ctx, tick)
	}
	_, isStopped := errors.AsType[*Stopped](err)
	if isStopped || ctx.Err() != nil || !sursa.MayPass(err) {
		return err
	}
	return l.waitOut(ctx, err)
}

func (l *Listener) waitOut(ctx context.Context, trouble error) error {
	wait := troubleWait
	if asked, isLimited := errors.AsType[*transport.WaitError](trouble); isLimited {
		wait = max(wait, asked.Wait)
		l.Say("Sursa asks for a pause of " + duration.SpanText(wait) + ". Waiting; no event is lost.")
	} else if !l.isTrouble {
		l.Say(fmt.Sprintf("Could not read the feed, and will try again: %s.", trouble))
	}
	l.isTrouble = true
	l.pollDebt = 0
	return l.Client.Sleep(ctx, wait)
}

// poll posts what has come after the position.
func (l *Listener) poll(ctx context.Context) error {
	var events spool
	defer events.close()
	var all []entry // of any type
	l.feed.bytesRead = 0
	pager, err := l.feed.readNew(ctx, &events, nil, func(e entry) { all = append(all, e) })
	if err != nil {
		return err
	}
	if l.isTrouble {
		l.isTrouble = false
		l.Say("The feed can be read again.")
	}
	all = inFeedOrder(pager, all)
	l.sweep.note(all)
	if stopped := l.post(ctx, &events, l.feed.finish); stopped != nil {
		return stopped
	}

	// The position also moves past the events that were not wanted.
	l.pollDebt = time.Duration(l.feed.bytesRead) * time.Second / idleBytesPerSecond
	if newest := slices.IndexFunc(all, func(e entry) bool { return !e.isFuture }); newest >= 0 {
		l.feed.finish(all[newest])
		l.pollDebt = 0
	}
	return nil
}

// postLate posts what the sweep finds behind the position.
func (l *Listener) postLate(ctx context.Context) error {
	var events spool
	defer events.close()
	if err := l.sweep.run(ctx, &events); err != nil {
		return err
	}
	left := idsOf(events.entries)
	if stopped := l.post(ctx, &events, func(entry) { left = left[1:] }); stopped != nil {
		stopped.Left = left
		return stopped
	}
	return nil
}

// sweepOnceMore is for the late events since the last sweep, which going on from the position would never find.
// It sends them if only an interrupt ended the work, and otherwise names them.
func (l *Listener) sweepOnceMore(ctx context.Context, stopped *Stopped) {
	graceful, release := transport.WithGrace(ctx)
	defer release()
	var events spool
	defer events.close()
	if err := l.sweep.run(graceful, &events); err != nil {
		l.Say(fmt.Sprintf("Could not look for events that reached the feed late since %s: %s.", duration.Text(l.sweep.lastAt), err))
		return
	}
	left := idsOf(events.entries)
	if errors.Is(stopped.Cause, context.Canceled) && stopped.At == "" {
		_ = l.post(graceful, &events, func(entry) { left = left[1:] }) // what it does not send is left
	}
	stopped.Left = append(stopped.Left, left...)
}

// post goes on past a refusal, and stops only for what would meet every event.
func (l *Listener) post(ctx context.Context, events *spool, finish func(entry)) *Stopped {
	for _, e := range slices.Backward(events.entries) {
		event, err := events.read(e)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return &Stopped{Cause: err}
		}
		message := l.message(event)
		event.JSON = message.Body
		if l.Sender == nil { // printing is the delivery
			if err := l.Finished(event, receiver.Answer{}); err != nil {
				return &Stopped{Cause: err}
			}
			finish(e)
			continue
		}
		answer := l.Sender.PostWhenUp(ctx, message)
		if !answer.Accepted() && (ctx.Err() != nil || answer.IsMisconfigured()) {
			return stoppedAt(ctx, e.id, answer)
		}
		finish(e)
		if err := l.Finished(event, answer); err != nil {
			return &Stopped{Cause: err}
		}
	}
	return nil
}
