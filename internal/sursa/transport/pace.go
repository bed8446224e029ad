package transport

import (
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// Sursa does not say what its rate limit is, so the gap between two requests grows with each refusal and shrinks with each answer.
const (
	// These two settle at about one refusal in forty requests. Each costs a pause, so more would leave part of the limit unused.
	gapGrowth    = 0.2
	gapShrinkage = 0.005
	// A longer run of answers shows that the limit has eased, as when another client has finished.
	longRun          = 50
	fastGapShrinkage = 0.05

	firstGap    = 100 * time.Millisecond
	shortestGap = time.Millisecond
	// longestGap lets a write follow its read in time. A lower limit is kept by Sursa's pauses.
	longestGap = 4 * time.Second
	// longestBlindGap is the most that refusals alone lead to. While nothing is answered, they say nothing about the pace.
	longestBlindGap = 250 * time.Millisecond
)

// pace is when the next request may go. The zero value holds none back.
type pace struct {
	gap           time.Duration // zero until the first refusal
	lastSentAt    time.Time
	pausedUntil   time.Time
	answersInARow int

	isStalled  bool      // a pause has come since the latest answer
	lastOpenAt time.Time // when requests were last known to get through: at that answer, or until the first such pause

	// A round is the requests between two pauses. Those that are under way together are refused together, and count once.
	round       int
	blindRounds int // in a row, without an answer
}

// slot is how things stood when a request was sent.
type slot struct {
	round int
	gap   time.Duration
}

func (p *pace) nextAt() time.Time {
	if paced := p.lastSentAt.Add(p.gap); paced.After(p.pausedUntil) {
		return paced
	}
	return p.pausedUntil
}

func (p *pace) take(now time.Time) slot {
	p.lastSentAt = now
	return slot{round: p.round, gap: p.gap}
}

func (p *pace) pause(span time.Duration, now time.Time) {
	if !p.isStalled {
		p.isStalled = true
		p.lastOpenAt = now
	}
	if until := now.Add(span); until.After(p.pausedUntil) {
		p.pausedUntil = until
	}
}

func (p *pace) noteAnswer(now time.Time) {
	p.isStalled = false
	p.lastOpenAt = now
	p.answersInARow++
	p.blindRounds = 0
	shrinkage := gapShrinkage
	if p.answersInARow > longRun {
		shrinkage = fastGapShrinkage
	}
	if p.gap > 0 {
		p.gap = max(shortestGap, p.gap-share(p.gap, shrinkage))
	}
}

// noteRefusal takes the pause that Sursa asks for, which is zero if it names none.
func (p *pace) noteRefusal(sent slot, asked time.Duration, now time.Time) {
	if sent.round == p.round {
		if asked == 0 {
			asked = jittered(retryablehttp.DefaultBackoff(firstBackoff, maxBackoff, p.blindRounds, nil))
		}
		p.round++
		p.blindRounds++
	}
	p.pause(asked, now)
	p.answersInARow = 0

	switch isBlind := p.blindRounds > 1; {
	case p.gap == 0:
		p.gap = firstGap
	case !isBlind || p.gap < longestBlindGap:
		p.gap = min(longestGap, p.gap+share(sent.gap, gapGrowth))
	}
}

func share(span time.Duration, factor float64) time.Duration {
	return time.Duration(float64(span) * factor)
}
