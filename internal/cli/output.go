package cli

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// How often progress is shown.
const (
	terminalInterval = 100 * time.Millisecond
	plainInterval    = 2 * time.Second
)

// progressLine is rewritten in place on a terminal. Elsewhere it is a plain line now and then.
type progressLine struct {
	mu      sync.Mutex
	shownAt time.Time
	isOpen  bool
	text    string
}

// printf writes a line of a command's result. Any part of it may come from a server, so control characters go.
func (a *App) printf(format string, args ...any) {
	a.write(withoutControls(fmt.Sprintf(format, args...)))
}

// printLines keeps the lines together, although other goroutines print too. All but the first are indented.
func (a *App) printLines(lines ...string) {
	shown := make([]string, len(lines))
	for i, line := range lines {
		shown[i] = withoutControls(line)
	}
	a.write(strings.Join(shown, "\n  "))
}

// printErr returns the first error from writing a result.
func (a *App) printErr() error {
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	return a.outputErr
}

func (a *App) write(line string) {
	a.endProgress()
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	_, err := fmt.Fprintln(a.Stdout, line)
	a.outputErr = cmp.Or(a.outputErr, err)
}

// notef writes a line about the work, which is not part of the result.
func (a *App) notef(format string, args ...any) {
	a.endProgress()
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	fmt.Fprintln(a.Stderr, withoutControls(fmt.Sprintf(format, args...)))
}

func withoutControls(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, line)
}

// progressf stays silent for work that is over quickly.
func (a *App) progressf(format string, args ...any) {
	p := &a.progress
	now := a.Clock.Now()
	p.mu.Lock()
	defer p.mu.Unlock()
	interval := plainInterval
	if a.IsTerminal {
		interval = terminalInterval
	}
	if p.shownAt.IsZero() {
		p.shownAt = now
	}
	if now.Sub(p.shownAt) < interval {
		return
	}
	line := withoutControls(fmt.Sprintf(format, args...))
	if line == p.text && !a.IsTerminal {
		return
	}
	p.shownAt = now
	p.isOpen = a.IsTerminal
	p.text = line
	if a.IsTerminal {
		fmt.Fprint(a.Stderr, eraseLine+line)
	} else {
		fmt.Fprintln(a.Stderr, line)
	}
}

const eraseLine = "\r\x1b[K"

func (a *App) endProgress() {
	a.progress.mu.Lock()
	defer a.progress.mu.Unlock()
	if a.progress.isOpen {
		fmt.Fprint(a.Stderr, eraseLine)
		a.progress.isOpen = false
	}
}

func timeText(at time.Time) string {
	if at.IsZero() {
		return "-"
	}
	return duration.Text(at)
}

// estimate tells how long work will still take, from its pace so far.
type estimate struct {
	startedAt   time.Time
	doneAtStart int
}

// timeLeft returns a clause such as ", about 2 minutes left", or "" until the pace is known.
func (e *estimate) timeLeft(now time.Time, done, total int) string {
	if e.startedAt.IsZero() {
		e.startedAt = now
		e.doneAtStart = done
	}
	spent := now.Sub(e.startedAt)
	if done <= e.doneAtStart || done == total || spent < time.Second {
		return ""
	}
	left := spent / time.Duration(done-e.doneAtStart) * time.Duration(total-done)
	return ", about " + humanize.RelTime(now, now.Add(max(left, time.Second)), "left", "")
}
