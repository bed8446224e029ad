package forward

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Stopped is an error after which events are still to be sent. It says how to go on.
type Stopped struct {
	Cause error
	// Position is nil for events that were named.
	Position *Position
	// Left are the events still to send that no position covers: named ones, and those that reached the feed late.
	Left []sursa.ID
	// At is the event whose post failed, if that is the cause.
	At sursa.ID
	// IsRefusal tells that the receiver was there, and so that later events might get through.
	IsRefusal bool
	// MayHaveArrived tells that the receiver got that event, and gave no answer.
	MayHaveArrived bool
}

func (e *Stopped) Error() string { return e.Cause.Error() }
func (e *Stopped) Unwrap() error { return e.Cause }

func stoppedAt(ctx context.Context, id sursa.ID, answer receiver.Answer) *Stopped {
	return &Stopped{
		Cause:          cmp.Or[error](ctx.Err(), &receiver.NotAcceptedError{EventID: string(id), Answer: answer}),
		At:             id,
		IsRefusal:      ctx.Err() == nil && !answer.IsUnreachable(),
		MayHaveArrived: answer.Status == 0 && answer.WasSent,
	}
}

// Replay is the work of posting past events from the feed.
type Replay struct {
	Client *sursa.Client
	Sender *receiver.Sender // nil for a dry run
	Selection
	Start Position
	IDs   []sursa.ID // if any, just these are sent, and Start does not count

	IncludeDelivered bool // also what the selection's webhook has delivered
	KeepGoing        bool // past a refusal

	Read     func(events int)                                                      // while the feed is read
	Finished func(event sursa.RawEvent, answer receiver.Answer, number, total int) // with an event; the answer is zero in a dry run
}

// Run posts the events oldest first, one at a time, and returns the position from which later events follow.
// That is nil for events that were named. An error is a [Stopped], unless nothing could be read.
func (r Replay) Run(ctx context.Context) (*Position, error) {
	source, err := openFeed(ctx, r.Client, r.Start, r.Selection)
	if err != nil {
		return nil, err
	}
	var events spool
	defer events.close()
	if len(r.IDs) > 0 {
		err = r.gatherNamed(ctx, source, &events)
	} else {
		err = r.gather(ctx, source, &events)
	}
	if err != nil {
		return nil, &Stopped{Cause: err, Position: r.positionOf(source), Left: r.IDs}
	}

	for i, e := range slices.Backward(events.entries) {
		stopped := r.send(ctx, &events, e, len(events.entries)-i)
		if stopped == nil {
			source.finish(e)
			continue
		}
		stopped.Position = r.positionOf(source)
		if stopped.Position == nil {
			stopped.Left = idsOf(events.entries[:i+1])
		}
		return nil, stopped
	}
	return r.positionOf(source), nil
}

func (r Replay) positionOf(source *feed) *Position {
	if len(r.IDs) > 0 {
		return nil
	}
	return new(source.position())
}

// idsOf returns them oldest first.
func idsOf(entries []entry) (ids []sursa.ID) {
	for _, e := range slices.Backward(entries) {
		ids = append(ids, e.id)
	}
	return ids
}

// send returns nil once it is finished with the event.
func (r Replay) send(ctx context.Context, events *spool, e entry, number int) *Stopped {
	event, err := events.read(e)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return &Stopped{Cause: err}
	}
	var answer receiver.Answer
	if r.Sender != nil {
		answer = r.Sender.Post(ctx, r.message(event), r.Sender.Briefly())
		if !answer.Accepted() {
			// A long pause is not about this event, and going on would ignore it.
			if stopped := stoppedAt(ctx, e.id, answer); !r.KeepGoing || !stopped.IsRefusal || answer.Pause > 0 {
				return stopped
			}
		}
	}
	r.Finished(event, answer, number, len(events.entries))
	return nil
}

// gather reads the feed and the webhook's log side by side.
func (r Replay) gather(ctx context.Context, source *feed, events *spool) error {
	readers, ctx := errgroup.WithContext(ctx)
	var log *recovery.Log
	if r.Webhook != nil && !r.IncludeDelivered {
		query := recovery.LogQuery{Webhook: r.Webhook.ID, Since: cmp.Or(source.afterAt, r.Start.Since)}
		readers.Go(func() (err error) {
			log, err = recovery.ReadLog(ctx, r.Client, query)
			return err
		})
	}
	readers.Go(func() error {
		_, err := source.readNew(ctx, events, r.Types, func(entry) { r.Read(len(events.entries)) })
		return err
	})
	if err := readers.Wait(); err != nil || log == nil {
		return err
	}
	events.entries = slices.DeleteFunc(events.entries, func(e entry) bool { return log.Outcome(e.id) == recovery.Delivered })
	return nil
}
