package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestStatusListsTheWorstFirst(t *testing.T) {
	term := newTerminal(t)
	assert.Contains(t, term.run(0, "status"), "has no webhooks")
	term.Register("https://fine.example.com/")
	failing := term.Register(acc.HookURL + "/t0ken-in-path")
	term.PublishCard()
	term.Advance(0)

	output := term.run(2, "status")
	assert.Regexp(t, `\n1002 +hooks.example.com +FAILING +active +1 +0 +20\S+ +-\n1001 +fine.example.com +ok`, output)
	assert.Contains(t, output, "the receiver answered 401")
	assert.Contains(t, output, "terraform-provider-sursa recover "+failing)
	assert.NotContains(t, output, "t0ken")
	term.run(0, "status", " https://FINE.example.com ", "1001")

	var report struct {
		Healthy  bool
		Webhooks []struct {
			ID             string
			LastStatusCode int `json:"last_status_code"`
		}
	}
	require.NoError(t, json.Unmarshal([]byte(term.run(2, "status", "1001", failing, "-json")), &report))
	assert.Equal(t, "{false [{1002 401} {1001 204}]}", fmt.Sprint(report))

	term.env["SURSA_API_KEY"] = "wrong"
	assert.Contains(t, term.run(1, "status"), "Check that SURSA_API_KEY")
}

func TestStatusPrintsNoControlCharacterAndNoToken(t *testing.T) {
	term := newTerminal(t)
	term.Register(acc.HookURL + "/t0ken-in-path")
	term.PublishCard()
	term.Advance(0)
	term.Inject(sandbox.AnyRoute, sandbox.Always, sandbox.EditReply(func(row sandbox.Object) {
		row["status"] = []byte(`"odd\u001b[2J\u009b"`)
		row["attempts"] = []byte(`[{"number":1,"attempted_at":"2027-01-01T00:00:00Z","error":"\u001b]0;x\u0007 no route to t0ken-in-path"}]`)
	}))
	for _, args := range [][]string{{"status"}, {"status", "-json"}} {
		output := term.run(2, args...)
		assert.Contains(t, output, "no route to [redacted]")
		assert.False(t, strings.ContainsAny(output, "\x1b\a\u009b"), output)
	}
}

func TestStatusReadsABoundedPartOfABusyLog(t *testing.T) {
	term := newTerminal(t, sandbox.Options{Forward: map[string]*url.URL{}}).withWebhook()
	for range 1500 {
		term.PublishCard()
	}
	term.Advance(0)
	assert.Contains(t, term.run(0, "status"), "0+")
	assert.Equal(t, 5, term.Requests()[sandbox.ListDeliveries])
}

func TestAFailureShowsBehindALongQueueAndBeforeTheWindow(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Receiver.Answer(http.StatusServiceUnavailable)
	for range 300 {
		term.PublishCard()
	}
	term.Advance(2 * time.Hour)
	assert.Regexp(t, `FAILING +active +300 `, term.run(2, "status", "-since", "1h"))
	for range 1000 {
		term.PublishCard()
	}
	assert.Regexp(t, `FAILING +active +1000\+`, term.run(2, "status"))
}

func TestStatusOfAFleetStaysWithinTheRateLimit(t *testing.T) {
	term := newTerminal(t, sandbox.Options{RateLimit: 20})
	for i := range 250 {
		term.Register(fmt.Sprint(acc.HookURL, i))
	}
	assert.Contains(t, term.run(0, "status"), "250 of 250 webhooks are healthy")
}

func TestADeliveryCountsFromWhenSursaGaveUpOnIt(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Receiver.Answer(http.StatusServiceUnavailable)
	term.PublishCard()
	term.Advance(8 * acc.Day)
	assert.Regexp(t, `FAILING +active +0 +1 `, term.run(2, "status"))
	term.Advance(3 * acc.Day)
	term.run(0, "status")
}
