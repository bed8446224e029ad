package sursa

import (
	"context"
	"time"
)

// secretGrace is how long a call that returns a secret outlives an interrupt. CI runners
// send their second signal after as little as 7.5 s, and Terraform has to save state before that.
const secretGrace = 5 * time.Second

type graceKey struct{}

// withGrace returns a context that ends a while after its parent. Nested calls share one grace.
func withGrace(parent context.Context) (context.Context, context.CancelFunc) {
	if parent.Value(graceKey{}) != nil {
		return context.WithCancel(parent)
	}
	ctx, cancel := context.WithCancel(context.WithValue(context.WithoutCancel(parent), graceKey{}, true))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(secretGrace, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

// secretReply is a 2xx reply that cannot be had again.
type secretReply struct {
	body     []byte
	effectBy time.Time
}

// inDoubt is the error for a reply that came, but is of no use.
func (r secretReply) inDoubt(err error) error {
	return &OutcomeUnknownError{Cause: err, EffectBy: r.effectBy}
}

// sendForSecret stops when the caller is interrupted, unless a secret may be waiting
// to be collected. Then it goes on until the graceful context ends.
func (c *Client) sendForSecret(caller, graceful context.Context, call call) (secretReply, error) {
	ctx, cancel := context.WithCancel(graceful)
	defer cancel()
	ex := &exchange{call: call}
	if caller.Err() != nil {
		cancel()
	}
	stop := context.AfterFunc(caller, func() { ex.doubt.whenClear(cancel) })
	defer stop()

	err := c.perform(ctx, ex)
	reply := secretReply{body: ex.body, effectBy: ex.doubt.effectBy}
	if err != nil && ex.doubt.exists() {
		return secretReply{}, reply.inDoubt(err)
	}
	return reply, err
}
