package sandbox

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// rateLimit is a token bucket, or with [Variations.FixedWindow] a count that starts again with each window.
type rateLimit struct {
	options Options
	window  time.Duration
	bucket  *rate.Limiter

	mu          sync.Mutex
	windowStart time.Time
	used        int
}

func newRateLimit(options Options) *rateLimit {
	window := cmp.Or(options.RateWindow, time.Second)
	perSecond := rate.Limit(float64(options.RateLimit) / window.Seconds())
	return &rateLimit{options: options, window: window, bucket: rate.NewLimiter(perSecond, options.RateLimit)}
}

// admit returns how long a request that it refuses should wait.
func (l *rateLimit) admit(now time.Time) (wait time.Duration, isAdmitted bool) {
	if l.options.RateLimit == 0 {
		return 0, true
	}
	if !l.options.FixedWindow {
		return time.Second, l.bucket.AllowN(now, 1)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if start := now.Truncate(l.window); !start.Equal(l.windowStart) {
		l.windowStart = start
		l.used = 0
	}
	l.used++
	return l.windowStart.Add(l.window).Sub(now), l.used <= l.options.RateLimit
}

func (s *Server) throttled(next handler) handler {
	return func(c call) reply {
		time.Sleep(s.options.Latency)
		wait, isAdmitted := s.limit.admit(s.Now())
		if isAdmitted {
			return next(c)
		}
		limited := failure(http.StatusTooManyRequests, "rate_limited", "too many requests")
		if s.options.ZeroRetryAfter {
			limited.retryAfter = "0"
		} else if !s.options.NoRetryAfter {
			limited.retryAfter = strconv.Itoa(int(math.Ceil(wait.Seconds())))
		}
		return limited
	}
}
