package cli_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

func TestATypoGetsASuggestionOnlyIfOneIsClose(t *testing.T) {
	term := newTerminal(t)
	assert.Contains(t, term.run(1, "Stauts"), "Did you mean status?")
	assert.Contains(t, term.run(1, "deliv"), "Did you mean deliveries?")
	assert.Contains(t, term.run(1, "status", "--jsno"), "Did you mean -json?")
	assert.NotContains(t, term.run(1, "rotate"), "Did you mean")
}

func TestHelpIsGroupedByJob(t *testing.T) {
	assert.Regexp(t, `(?s)outage:\s+status .*receiver:\s+send .*Set up:.*completion`, newTerminal(t).run(0, "-help"))
}

func TestCompletionOffersNamesAndRunsNothing(t *testing.T) {
	term := newTerminal(t).withWebhook()
	const complete = "--generate-shell-completion"
	assert.Contains(t, term.run(0, "completion", "bash"), complete)
	assert.Contains(t, term.run(0, complete), "recover")
	assert.Contains(t, term.run(0, "recover", "-dr", complete), "-dry-run")
	term.run(0, "recover", "-all", "--", complete)
	term.run(0, "recover", "--", "1001", complete)
	assert.Empty(t, term.Requests())
}

func TestColourAndRelativeTimesAreForATerminalOnly(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Pause()
	status := func(isTerminal, hasColour bool) string {
		var output strings.Builder
		app := term.app(&output)
		app.IsReadByPerson, app.HasColour = isTerminal, hasColour
		require.Equal(t, 2, app.Run(t.Context(), []string{"status"}))
		return output.String()
	}
	assert.Regexp(t, "\x1b\\[31m1001 .* days ago", status(true, true))
	assert.Regexp(t, "(?m)^1001 .* days ago", status(true, false))
	assert.NotRegexp(t, "\x1b| ago", status(false, false))
}

// steppedClock moves only when a test says so.
type steppedClock struct {
	transport.Clock
	start   time.Time
	seconds atomic.Int64
}

func (c *steppedClock) Now() time.Time {
	return c.start.Add(time.Duration(c.seconds.Load()) * time.Second)
}

func TestLongWorkShowsTheTimeLeft(t *testing.T) {
	term := newTerminal(t).withWebhook()
	clock := &steppedClock{Clock: term.clock, start: term.clock.Now()}
	term.clock = clock
	slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { clock.seconds.Add(5) }))
	defer slow.Close()
	for range 30 {
		term.PublishCard()
	}
	assert.Contains(t, term.run(0, "replay", "-since", "1h", "-to", slow.URL), "Sent 6 of 30 events, about 2 minutes left")
}
