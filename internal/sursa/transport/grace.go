package transport

import (
	"context"
	"time"
)

// secretGrace is how long a call that returns a secret outlives an interrupt. CI runners
// send their second signal after as little as 7.5 s, and Terraform has to save state before that.
const secretGrace = 5 * time.Second

type graceKey struct{}

// WithGrace returns a context that ends a while after its parent. Nested calls share one grace.
func WithGrace(parent context.Context) (context.Context, context.CancelFunc) {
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

// OutcomeUnknownError is the failure of a call that returns a secret, if Sursa may have acted on it.
type OutcomeUnknownError struct {
	Cause error
	// EffectBy is when the first attempt that may have taken effect had ended, on Sursa's clock.
	EffectBy time.Time
}

func (e *OutcomeUnknownError) Error() string {
	return e.Cause.Error() + "; the request may have taken effect"
}

func (e *OutcomeUnknownError) Unwrap() error { return e.Cause }

// SecretReply is a successful reply that cannot be had again.
type SecretReply struct {
	Body []byte
	// EffectBy is when the first attempt that may have taken effect had ended, on Sursa's clock.
	EffectBy time.Time
}

// Unusable is the error for a reply that came, but is of no use.
func (r SecretReply) Unusable(err error) error {
	return &OutcomeUnknownError{Cause: err, EffectBy: r.EffectBy}
}

// DoForSecret is [Transport.Do] for a call that returns a secret. An interrupt stops it at once
// only if no request can have taken effect. Otherwise it goes on for the grace period.
func (t *Transport) DoForSecret(caller context.Context, call Call) (SecretReply, error) {
	ctx, cancel := WithGrace(caller)
	defer cancel()
	ex := &exchange{Call: call}
	if caller.Err() != nil {
		cancel()
	}
	stop := context.AfterFunc(caller, func() { ex.doubt.whenClear(cancel) })
	defer stop()

	err := t.perform(ctx, ex)
	reply := SecretReply{Body: ex.reply.Body, EffectBy: ex.doubt.effectBy}
	if err != nil && ex.doubt.exists() {
		return SecretReply{}, reply.Unusable(err)
	}
	return reply, err
}
