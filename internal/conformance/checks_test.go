package conformance

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func verdicts(t *testing.T, target Target, selected []check) map[string]Verdict {
	defer target.Close()
	server := target.sandbox
	server.Admin("POST", "/v1/webhooks", `{"url":"https://theirs.example.com/","events":["a.b"]}`)
	theirs := server.Webhooks()

	found := map[string]Verdict{}
	for _, c := range selected {
		for _, result := range c.runOn(t.Context(), target) {
			found[result.Name] = result.Verdict
		}
	}
	if found["clean-up"] == "" {
		assert.Equal(t, theirs, server.Webhooks(), "it removes its own webhooks and touches no other")
	}
	return found
}

func TestEveryVariationOfTheSandboxKeepsEveryAssumption(t *testing.T) {
	optional := map[string]string{"no-list": "list", "no-rotation-fields": "rotation-fields", "offset-cursors": "stable-cursor"}
	for _, variation := range append(sandbox.VariationNames(), "") {
		var options sandbox.Options
		require.NoError(t, options.Enable(variation))
		found := verdicts(t, SandboxTarget(options), checks)
		require.Len(t, found, len(checks), variation)
		for name, got := range found {
			want := Holds
			if optional[variation] == name {
				want = Absent
			}
			if variation == "no-list" && name == "stable-cursor" {
				want = Unchecked
			}
			assert.Equal(t, want, got, "%s with %s", name, variation)
		}
	}
}

func TestWhatWouldHarmARealWebhookIsUnchecked(t *testing.T) {
	target := SandboxTarget(sandbox.Options{})
	defer target.Close()
	live := target
	live.sandbox = nil
	var unchecked []string
	for _, result := range Run(t.Context(), live, func(string) {}) {
		if result.Verdict != Holds {
			unchecked = append(unchecked, result.Name+" "+string(result.Verdict))
		}
	}
	assert.Equal(t, []string{
		"webhook-status unchecked", "delivery-status unchecked", "disabled unchecked",
		"key-lifetime unchecked", "log-retention unchecked", "resume unchecked",
	}, unchecked)
}

func set(field, value string) sandbox.Fault {
	return sandbox.EditReply(func(reply sandbox.Object) { reply[field] = []byte(value) })
}

func tamper(edit func(*http.Request)) sandbox.Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		edit(r)
		next.ServeHTTP(w, r)
	}
}

func TestEachCheckFailsWhenItsAssumptionIsBroken(t *testing.T) {
	type breach struct {
		route sandbox.Route
		fault sandbox.Fault
	}
	forgetKey := tamper(func(r *http.Request) { r.Header.Del("Idempotency-Key") })
	emptyLog := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprint(w, `{"data":[],"next_cursor":null}`)
	}
	breaches := map[string][]breach{
		"webhook-object":  {{sandbox.CreateWebhook, set("status", `"on"`)}, {sandbox.CreateWebhook, set("payload", `"full"`)}},
		"rotation-fields": {{sandbox.ReadWebhook, set(rotatedAt, "null")}, {sandbox.RevokeSecret, sandbox.ProxyPage(200)}},
		"read":            {{sandbox.ReadWebhook, sandbox.Status(405, "")}, {sandbox.ListDeliveries, sandbox.Status(410, "")}},
		"update":          {{sandbox.UpdateWebhook, tamper(func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader("{}")) })}},
		"delete":          {{sandbox.DeleteWebhook, sandbox.Status(405, "")}},
		"list":            {{sandbox.ListWebhooks, set("id", "1")}},
		"paging":          {{sandbox.ListEvents, tamper(func(r *http.Request) { r.URL.RawQuery, _, _ = strings.Cut(r.URL.RawQuery, "&") })}},
		"stable-cursor":   {{sandbox.ListWebhooks, emptyLog}},
		"errors":          {{sandbox.ReadEvent, set("error", `"not found"`)}},
		"idempotency":     {{sandbox.CreateWebhook, forgetKey}, {sandbox.RotateSecret, forgetKey}},
		"rotate-reply":    {{sandbox.RotateSecret, set("secret", "null")}, {sandbox.RevokeSecret, sandbox.Status(409, "")}},
		"delivery-object": {{sandbox.ListDeliveries, set("status", `"failed"`)}, {sandbox.ListDeliveries, set("attempts", `[{}]`)}},
		"webhook-status":  {{sandbox.ReadWebhook, set("status", `"active"`)}},
		"delivery-status": {{sandbox.ListDeliveries, set("status", `"pending"`)}},
		"disabled":        {{sandbox.ReadWebhook, set("status", `"active"`)}},
		"read-lag":        {{sandbox.ReadWebhook, set("events", `["card.published"]`)}},
		"key-lifetime":    {{sandbox.RotateSecret, forgetKey}},
		"server-date":     {{sandbox.CreateWebhook, set("created_at", `"2001-01-01T00:00:00Z"`)}},
		"log-retention":   {{sandbox.ListDeliveries, emptyLog}},
		"log-order":       {{sandbox.ListDeliveries, set("sequence", "1")}, {sandbox.ListDeliveries, set("event_id", `"evt_test"`)}},
		"redeliver":       {{sandbox.Redeliver, sandbox.ProxyPage(200)}, {sandbox.Redeliver, sandbox.Status(405, "")}},
		"resume":          {{sandbox.ResumeWebhook, sandbox.ProxyPage(200)}},
		"test-reply":      {{sandbox.TestWebhook, set("delivered", `"yes"`)}},
	}
	for _, c := range checks {
		require.NotEmpty(t, breaches[c.name], c.name)
		for i, b := range breaches[c.name] {
			target := SandboxTarget(sandbox.Options{})
			target.sandbox.Inject(b.route, sandbox.Always, b.fault)
			assert.Equal(t, Broken, verdicts(t, target, []check{c})[c.name], "%s, breach %d", c.name, i)
		}
	}
}

func TestWhatCannotBeCleanedUpIsReported(t *testing.T) {
	for route, fault := range map[sandbox.Route]sandbox.Fault{sandbox.DeleteWebhook: sandbox.Status(404, ""), sandbox.CreateWebhook: sandbox.LoseReply} {
		target := SandboxTarget(sandbox.Options{})
		target.sandbox.Inject(route, sandbox.Always, fault)
		assert.Equal(t, Broken, verdicts(t, target, checks[:1])["clean-up"], route)
	}
}
