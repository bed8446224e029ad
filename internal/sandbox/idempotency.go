package sandbox

import (
	"bytes"
	"net/http"
	"time"
)

const maxReplays = 10_000

// replays remembers the replies to an organisation's latest POSTs, by idempotency key.
type replays struct {
	byKey map[string]*replay
	order []string
}

type replay struct {
	at    time.Time
	body  []byte // of the first request; nil if it is not known
	reply *reply // nil while the first request runs
}

func (r *replays) reserve(key string, now time.Time) *replay {
	if r.byKey == nil {
		r.byKey = map[string]*replay{}
	}
	if len(r.order) == maxReplays {
		delete(r.byKey, r.order[0])
		r.order = r.order[1:]
	}
	if r.byKey[key] == nil {
		r.order = append(r.order, key)
	}
	r.byKey[key] = &replay{at: now}
	return r.byKey[key]
}

// idempotent runs under the server's lock, which next may let go of meanwhile.
func (s *Server) idempotent(next handler) handler {
	return func(c call) reply {
		key := c.Header.Get("Idempotency-Key")
		if c.Method != http.MethodPost || key == "" {
			return next(c)
		}
		earlier := c.org.replays.byKey[key]
		if earlier != nil && s.options.ForgetKeys && s.now().Sub(earlier.at) > keyLifetime {
			earlier = nil
		}
		if earlier == nil {
			slot := c.org.replays.reserve(key, s.now())
			slot.body = c.body
			slot.reply = new(next(c))
			return *slot.reply
		}
		if earlier.body != nil && !bytes.Equal(earlier.body, c.body) { // as the IETF draft asks
			return failure(http.StatusUnprocessableEntity, "idempotency_key_reused", "this key was used with another body")
		}
		if earlier.reply == nil {
			return s.inProgress()
		}
		return *earlier.reply
	}
}

func (s *Server) inProgress() reply {
	if s.options.PlainConflict {
		return reply{status: http.StatusConflict, body: encode(map[string]string{"detail": "conflict"})}
	}
	return failure(http.StatusConflict, "idempotency_in_progress", "a request with this key is still running")
}
