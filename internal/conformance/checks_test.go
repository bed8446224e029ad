package main

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func verdicts(t *testing.T, server *sandbox.Server, selected []check) map[string]verdict {
	service, closeAll := sandboxTarget(server)
	defer closeAll()
	server.Admin("POST", "/v1/webhooks", `{"url":"https://theirs.example.com/","events":["a.b"]}`)
	theirs := server.Webhooks()

	found := map[string]verdict{}
	results := runChecks(t.Context(), service, selected)
	for _, r := range results {
		found[r.name] = r.verdict
	}
	if found["clean-up"] == "" {
		assert.Equal(t, theirs, server.Webhooks(), "it removes its own webhooks and touches no other")
	}
	assert.Equal(t, slices.ContainsFunc(results, func(r result) bool { return r.verdict == broken }), report(io.Discard, results) != nil)
	return found
}

func TestTheSandboxKeepsEveryAssumption(t *testing.T) {
	for _, options := range []sandbox.Options{{}, {StringIDs: true}, {OmitList: true, OmitRotationFields: true}} {
		found := verdicts(t, sandbox.New(options), checks)
		require.Len(t, found, 12)
		for name, got := range found {
			want := holds
			if options.OmitList && (name == "list" || name == "rotation-fields") {
				want = absent
			}
			assert.Equal(t, want, got, name)
		}
	}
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
	breaches := map[string][]breach{
		"webhook-object":  {{sandbox.CreateWebhook, set("status", `"on"`)}, {sandbox.CreateWebhook, set("payload", `"full"`)}},
		"rotation-fields": {{sandbox.ReadWebhook, set(rotatedAt, "null")}, {sandbox.RevokeSecret, sandbox.ProxyPage(200)}},
		"read":            {{sandbox.ReadWebhook, sandbox.Status(405, "")}, {sandbox.ListDeliveries, sandbox.Status(410, "")}},
		"update":          {{sandbox.UpdateWebhook, tamper(func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader("{}")) })}},
		"delete":          {{sandbox.DeleteWebhook, sandbox.Status(405, "")}},
		"list":            {{sandbox.ListWebhooks, set("id", "1")}},
		"paging":          {{sandbox.ListEvents, tamper(func(r *http.Request) { r.URL.RawQuery, _, _ = strings.Cut(r.URL.RawQuery, "&") })}},
		"errors":          {{sandbox.ReadEvent, set("error", `"not found"`)}},
		"idempotency":     {{sandbox.CreateWebhook, forgetKey}, {sandbox.RotateSecret, forgetKey}},
		"rotate-reply":    {{sandbox.RotateSecret, set("secret", "null")}, {sandbox.RevokeSecret, sandbox.Status(409, "")}},
		"delivery-object": {{sandbox.ListDeliveries, set("status", `"failed"`)}, {sandbox.ListDeliveries, set("attempts", `[{}]`)}},
		"test-reply":      {{sandbox.TestWebhook, set("delivered", `"yes"`)}},
	}
	for _, c := range checks {
		require.NotEmpty(t, breaches[c.name], c.name)
		for i, b := range breaches[c.name] {
			server := sandbox.New(sandbox.Options{})
			server.Inject(b.route, sandbox.Always, b.fault)
			assert.Equal(t, broken, verdicts(t, server, []check{c})[c.name], "%s, breach %d", c.name, i)
		}
	}
}

func TestWhatCannotBeCleanedUpIsReported(t *testing.T) {
	for route, fault := range map[sandbox.Route]sandbox.Fault{sandbox.DeleteWebhook: sandbox.Status(404, ""), sandbox.CreateWebhook: sandbox.LoseReply} {
		server := sandbox.New(sandbox.Options{})
		server.Inject(route, sandbox.Always, fault)
		assert.Equal(t, broken, verdicts(t, server, checks[:1])["clean-up"], route)
	}
}

func TestLiveRunNeedsAReceiverAndAKey(t *testing.T) {
	t.Setenv("SURSA_ENDPOINT", "http://127.0.0.1:1")
	t.Setenv("SURSA_API_KEY", "")
	require.ErrorContains(t, run(true, "", 0), "needs -receiver")
	require.ErrorContains(t, run(true, "https://hooks.example.com/", 0), "SURSA_API_KEY")
	require.ErrorContains(t, run(false, "https://hooks.example.com/", 0), "needs -live")
}
