package sandbox

import (
	"context"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// Now returns the sandbox's time: the real time plus all advances.
func (s *Server) Now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.now()
}

func (s *Server) now() time.Time {
	return time.Now().Add(s.clockOffset).UTC().Truncate(time.Millisecond)
}

// Advance moves time on, running the attempts that fall due on the way, and returns
// when they are done. Advance(0) only waits for the attempts that are due now.
func (s *Server) Advance(span time.Duration) { s.advance(s.lifetime, span) }

// advance stops where it has got to when the context ends.
func (s *Server) advance(ctx context.Context, span time.Duration) {
	if s.advancing.Acquire(ctx, 1) != nil {
		return
	}
	defer s.advancing.Release(1)
	s.mu.Lock()
	defer s.mu.Unlock()

	for {
		s.expireEvents()
		s.dispatchDue()
		s.awaitIdle(ctx)
		if span <= 0 || ctx.Err() != nil {
			return
		}
		step := span
		if len(s.waiting) > 0 {
			step = max(0, min(step, s.waiting[0].wakeAt.Sub(s.now())))
		}
		s.clockOffset += step
		span -= step
	}
}

func (s *Server) awaitIdle(ctx context.Context) {
	stop := context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.idle.Broadcast()
	})
	defer stop()
	for s.inFlight > 0 && ctx.Err() == nil {
		s.idle.Wait()
	}
}

func (s *Server) advanceClock(c call) reply {
	var body struct {
		Advance string `json:"advance"`
	}
	if err := c.decode(&body); err != nil {
		return invalid("", err.Error())
	}
	span, err := duration.Parse(body.Advance)
	if err != nil {
		return invalid("advance", err.Error())
	}
	s.advance(c.Context(), span)
	return ok(map[string]time.Time{"now": s.Now()})
}
