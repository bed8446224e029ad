package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestStatusListsTheWorstFirst(t *testing.T) {
	term := newTerminal(t)
	assert.Contains(t, term.run(0, "status"), "has no webhooks")
	term.Register("https://fine.example.com/")
	failing := term.Register(acc.HookURL + "/t0ken-in-path")
	held := term.PublishCard()
	term.Advance(0)

	output := term.run(2, "status")
	assert.Regexp(t, `\n1002 +hooks.example.com +FAILING +active +1 +0 +20\S+ +- +0d +-\n1001 +fine.example.com +ok`, output)
	assert.Contains(t, output, "the receiver answered 401")
	assert.Contains(t, output, "may hold another secret")
	assert.Contains(t, output, held+" holds up the queue")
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
	for _, args := range [][]string{{"status"}, {"status", "1001"}, {"recover", "-all"}, {"recover", "1001"}} {
		output := term.run(1, args...)
		assert.Contains(t, output, "Check that SURSA_API_KEY")
		assert.NotRegexp(t, "by id|same command", output)
	}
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

func TestAMissingOrUnreadableWebhookLeavesTheOtherRowsInPlace(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Register("https://fine.example.com/")
	output := term.run(2, "status", "404", "https://gone.example.com/t0ken", "1002")
	assert.Regexp(t, `(?s)404 +- +MISSING.*argument-2 +gone.example.com +MISSING.*1002 +fine.example.com +ok`, output)
	assert.NotContains(t, output, "t0ken")
	term.run(0, "status", "404", "1002", "-ignore", "404")

	term.Receiver.Answer(http.StatusServiceUnavailable)
	missed := term.PublishCard()
	term.Advance(4 * acc.Day)
	term.Receiver.Answer(0)
	term.Inject(sandbox.ListDeliveries, sandbox.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "/1002/") {
			sandbox.Status(500, "")(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	assert.Regexp(t, `(?s)1002 +fine.example.com +UNKNOWN.*1001 +hooks.example.com +EXHAUSTED`, term.run(1, "status"))
	assert.Contains(t, term.run(1, "recover", "404", "1002", "1001"), "Webhook 1001: 1 of 1 delivery arrived")
	assert.Equal(t, []string{missed}, term.cards())
}

func TestStatusAuditsSecretsAndWaitsOutAYoungFailure(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Advance(91*acc.Day + time.Hour)
	assert.Regexp(t, `OLD_SECRET .* 91d `, term.run(2, "status", "-max-secret-age", "90d"))
	term.RotateByHand()
	term.run(0, "status", "-max-secret-age", "90d")

	term.Receiver.Answer(http.StatusServiceUnavailable)
	term.PublishCard()
	term.Advance(5 * time.Minute)
	term.run(0, "status", "-failing-for", "10m")
	term.Advance(6 * time.Minute)
	term.run(2, "status", "-failing-for", "10m")
}

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.ByHand("PATCH", "/1001", `{"description":"say \"hi\"\nto C:\\ at https://a.example.com/t0ken"}`)
	term.Pause()
	var metrics strings.Builder
	app := term.app(io.Discard)
	app.Stdout = &metrics
	require.Equal(t, 2, app.Run(t.Context(), []string{"status", "-prometheus", "1001", "404"}))
	const labels = `webhook_id="1001",host="hooks.example.com",description="say \"hi\" to C:\\ at https://a.example.com/[redacted]"`
	for _, line := range []string{
		"sursa_status_complete 1", "sursa_webhook_healthy{" + labels + "} 0", "sursa_webhook_problem{" + labels + `,problem="paused"} 1`,
		"sursa_webhook_queued_events{" + labels + "} 1", `sursa_webhook_problem{webhook_id="404",host="",description="",problem="missing"} 1`,
	} {
		assert.Contains(t, metrics.String(), line+"\n")
	}
	term.env["SURSA_API_KEY"] = "wrong"
	assert.Contains(t, term.run(1, "status", "-prometheus"), "sursa_status_complete 0")

	promtool := exec.CommandContext(t.Context(), acc.Tool(t, "promtool"), "check", "metrics")
	promtool.Stdin = strings.NewReader(metrics.String())
	output, err := promtool.CombinedOutput()
	require.NoError(t, err, string(output))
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
	assert.Regexp(t, `FAILING +active +1300 +0 +20`, term.run(2, "status"))
}

func TestStatusOfAFleetStaysWithinTheRateLimit(t *testing.T) {
	term := newTerminal(t, sandbox.Options{RateLimit: 20})
	for i := range 250 {
		term.Register(fmt.Sprint(acc.HookURL, i))
	}
	assert.Contains(t, term.run(0, "status"), "Healthy: 250 of 250 webhooks")
}

func TestADeliveryCountsFromWhenSursaGaveUpOnIt(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.Receiver.Answer(http.StatusServiceUnavailable)
	term.PublishCard()
	term.Advance(8 * acc.Day)
	assert.Regexp(t, `EXHAUSTED +active +0 +1 `, term.run(2, "status", "-since", "7d"))
	term.Advance(3 * acc.Day)
	term.run(0, "status", "-since", "7d")
	term.run(2, "status")
}

func TestStatusNotesAnOpenOverlap(t *testing.T) {
	term := newTerminal(t).withWebhook()
	assert.NotContains(t, term.run(0, "status"), "overlap")
	term.RotateByHand()
	end := duration.Text(term.OverlapEnd(term.Webhook().ID))
	assert.Contains(t, term.run(0, "status"), "until the overlap ends, at "+end)
	assert.Contains(t, term.run(0, "status", "-json"), `"previous_secret_expires_at": "`+strings.TrimSuffix(end, "Z"))
}
