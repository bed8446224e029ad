package sandbox

import (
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
func (s *Server) Advance(span time.Duration) {
	s.advancing.Lock()
	defer s.advancing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()

	for {
		s.expireEvents()
		for _, w := range s.webhooks {
			s.dispatch(w)
		}
		s.awaitIdle()
		if span <= 0 || s.lifetime.Err() != nil {
			return
		}
		step := span
		for _, w := range s.webhooks {
			if next := w.nextDelivery(); next != nil {
				step = max(0, min(step, next.dueAt.Sub(s.now())))
			}
		}
		s.clockOffset += step
		span -= step
	}
}

func (s *Server) awaitIdle() {
	for s.inFlight > 0 {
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
	s.Advance(span)
	return ok(map[string]time.Time{"now": s.Now()})
}
