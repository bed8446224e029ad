package acceptance

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestDuplicateIsRefusedWithItsImportBlock(t *testing.T) {
	p := newProject(t)
	id := p.register("https://HOOKS.example.com:443/sursa")
	assert.Contains(t, p.config(webhookWith("")).applyFails(), `import { to = sursa_webhook.NAME id = "`+id+`" }`)
	assert.Len(t, p.Webhooks(), 1)

	p.config(webhookWith(`payload = "thin"`) + strings.Replace(webhookWith("allow_duplicate = true"), `"w"`, `"twin"`, 1)).apply()
	assert.Len(t, p.Webhooks(), 3)
}

func TestTwinsInOneApplyAreRefused(t *testing.T) {
	p := newProject(t, sandbox.Options{OmitList: true}) // even without a list
	assert.Contains(t, p.config(webhookWith("count = 3")).applyFails(), "exists already")
	assert.Len(t, p.Webhooks(), 1)
}

func TestGuardAllowsReplacement(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith("")).apply()
	first := p.webhook().ID
	p.apply("-replace=" + webhookAddress)
	second := p.webhook().ID
	assert.NotEqual(t, first, second)
	assert.True(t, p.verifies(p.secret()))

	p.config(webhookWith("allow_duplicate = true\nlifecycle { create_before_destroy = true }")).apply("-replace=" + webhookAddress)
	assert.NotEqual(t, second, p.webhook().ID, "the create is not a replay of the earlier one")
	assert.True(t, p.verifies(p.state(webhookAddress).text("secret")))
}

func TestGuardLetsARenamedResourceThrough(t *testing.T) {
	p := newProject(t)
	p.config(webhookWith("")).apply()
	p.config(strings.Replace(webhookWith(""), `"w"`, `"renamed"`, 1)).savePlan()
	// The old webhook goes only after the guard has seen it in the list, and has read it once.
	deleted := make(chan struct{})
	p.Inject(sandbox.DeleteWebhook, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		select {
		case <-deleted:
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
	p.Inject(sandbox.ReadWebhook, 1, sandbox.Pass)
	p.Inject(sandbox.ReadWebhook, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		p.Admin("DELETE", r.URL.Path, "")
		close(deleted)
		next.ServeHTTP(w, r)
	})
	assert.Contains(t, p.apply(savedPlan), "1 added, 0 changed, 1 destroyed")
	assert.Len(t, p.Webhooks(), 1)
}

func TestGuardDoesNotGuessWhenTheListFails(t *testing.T) {
	p := newProject(t)
	p.register("https://other.example.com/")
	oddRow := sandbox.EditReply(func(row sandbox.Object) { row["events"] = []byte("null") })
	for _, fault := range []sandbox.Fault{sandbox.Status(503, ""), sandbox.ProxyPage(403), sandbox.ProxyPage(200), oddRow} {
		p.Inject(sandbox.ListWebhooks, sandbox.Always, fault)
		assert.Contains(t, p.config(webhookWith("")).applyFails(), "allow_duplicate = true skips this check")
		p.ClearFaults()
	}
	assert.Len(t, p.Webhooks(), 1)
}
