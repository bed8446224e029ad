package sandbox

import (
	"net/http"
	"sync"
)

const maxReplays = 10_000

// replays remembers the replies to the latest POSTs, by idempotency key.
type replays struct {
	mu    sync.Mutex
	byKey map[string]*reply
	order []string
}

func (r *replays) wrap(next handler) handler {
	return func(c call) reply {
		key := c.Header.Get("Idempotency-Key")
		if c.Method != http.MethodPost || key == "" {
			return next(c)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if earlier := r.byKey[key]; earlier != nil {
			return *earlier
		}
		slot := r.reserve(key)
		r.mu.Unlock()
		result := next(c)
		r.mu.Lock()
		*slot = result
		return result
	}
}

// reserve files the answer that repeats get while the first request runs.
func (r *replays) reserve(key string) *reply {
	if r.byKey == nil {
		r.byKey = map[string]*reply{}
	}
	if len(r.order) == maxReplays {
		delete(r.byKey, r.order[0])
		r.order = r.order[1:]
	}
	r.order = append(r.order, key)
	r.byKey[key] = new(failure(http.StatusConflict, "idempotency_in_progress", "a request with this key is still running"))
	return r.byKey[key]
}
