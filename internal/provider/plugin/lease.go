package plugin

import (
	"context"
	"sync/atomic"
	"time"
)

// leased lends a call's context. The framework keeps every context that it is given, loggers
// included, until the provider stops, which would make memory grow with the number of resources.
func leased[Request, Response any](ctx context.Context, req Request, call func(context.Context, Request) (Response, error)) (Response, error) {
	l := &lease{}
	l.held.Store(&ctx)
	defer l.held.Store(&returned)
	return call(l, req)
}

// lease is a call's context while the call runs, and an empty, cancelled one afterwards.
type lease struct {
	held atomic.Pointer[context.Context]
}

var returned = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

func (l *lease) Deadline() (time.Time, bool) { return (*l.held.Load()).Deadline() }
func (l *lease) Done() <-chan struct{}       { return (*l.held.Load()).Done() }
func (l *lease) Err() error                  { return (*l.held.Load()).Err() }
func (l *lease) Value(key any) any           { return (*l.held.Load()).Value(key) }
