package cli_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestDeliveriesShowsEachWithItsLastAnswer(t *testing.T) {
	term := newTerminal(t).withWebhook()
	for range 60 {
		term.PublishCard()
	}
	term.Advance(time.Hour)
	exhausted, queued := term.Pause()
	term.Requests()
	output := term.run(0, "deliveries", acc.HookURL)
	assert.Equal(t, 1, term.Requests()[sandbox.ListDeliveries])
	assert.Regexp(t, queued+` +card.published +retrying +1 +20\S+ +answered 500 in \d+ ms\n.*`+exhausted+` +card.published +exhausted +9 +- `, output)
	assert.Contains(t, output, "These are the newest 50")

	var rows []struct {
		EventID       string     `json:"event_id"`
		NextAttemptAt *time.Time `json:"next_attempt_at"`
		Attempts      []struct{ Number int }
	}
	require.NoError(t, json.Unmarshal([]byte(term.run(0, "deliveries", "1001", "-status", " Exhausted", "-json")), &rows))
	require.Len(t, rows, 1)
	assert.Equal(t, exhausted, rows[0].EventID)
	assert.Nil(t, rows[0].NextAttemptAt)
	assert.Len(t, rows[0].Attempts, 9)
	assert.Contains(t, term.run(0, "deliveries", "1001", "-since", "1h"), "Nothing matches")
}

func TestEventsShowsWhatBecameOfEach(t *testing.T) {
	term := newTerminal(t, acc.Playing("exclusive-since"))
	tooEarly := term.Publish(sandbox.Event{Type: "card.published", Data: []byte(`{"n":1.10,"t":"\u009b` + "\u009b" + `"}`)})
	delivered := term.withWebhook().PublishCard()
	other := term.Publish(sandbox.Event{Type: "question.asked"})
	term.Advance(time.Hour)
	exhausted, queued := term.Pause()

	term.Requests()
	all := term.run(0, "events")
	assert.Equal(t, 1, term.Requests()[sandbox.AnyRoute])
	assert.Contains(t, all, other+"  question.asked  question/c1")
	oldest := regexp.MustCompile(`(\S+) +` + tooEarly).FindStringSubmatch(all)[1]
	assert.Contains(t, term.run(0, "events", "-since", oldest, "-events", "card.*"), tooEarly)

	output := term.run(0, "events", "-webhook", acc.HookURL)
	assert.Regexp(t, queued+`.* queued\n.*`+exhausted+`.* exhausted\n.*`+delivered+`.* delivered\n.*`+tooEarly+`.* not sent\n$`, output)
	assert.NotContains(t, output, other)
	assert.Contains(t, term.run(0, "events", "-webhook", acc.HookURL, "-json"), `"outcome": "not sent"`)

	assert.Contains(t, term.run(0, "events", " "+strings.ToUpper(tooEarly)), `"data":{"n":1.10,"t":"\u009b\u009b"}`)
	assert.Contains(t, term.run(1, "events", "evt_"+strings.Repeat("0", 32)), "the feed has no event")
	assert.Contains(t, term.run(0, "events", "-events", "card.publised"), `misspelling of "card.published"`)
}

func TestEventsAsJSONCanBeComparedWithWhatTheReceiverGot(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.PublishCard()
	term.Advance(0)
	type compared struct {
		Object, Data json.RawMessage
		CreatedAt    string `json:"created_at"`
	}
	var listed []compared
	var delivered compared
	require.NoError(t, json.Unmarshal([]byte(term.run(0, "events", "-json")), &listed))
	require.NoError(t, json.Unmarshal([]byte(term.Receiver.Bodies()[0]), &delivered))
	assert.JSONEq(t, acc.JSON(t, delivered), acc.JSON(t, listed[0]))
}
