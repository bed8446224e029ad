package acceptance

import (
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestPlanRequests(t *testing.T) {
	p := newBuiltProject(t)
	p.config(rotationWith("")).apply()
	var userAgent atomic.Value
	p.Inject(sandbox.AnyRoute, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		userAgent.Store(r.UserAgent())
		next.ServeHTTP(w, r)
	})
	p.Requests()
	p.planIsEmpty()
	assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 1, sandbox.ReadWebhook: 1}, p.Requests(), "a webhook and its rotation share a read")
	assert.Regexp(t, `^terraform-provider-sursa/dev Terraform/1\.`, userAgent.Load())

	p.config(`
resource "sursa_webhook" "many" {
  count  = 60
  url    = "https://hooks.example.com/${count.index}"
  events = ["card.published"]
}
resource "sursa_webhook_secret_rotation" "many" {
  count      = 60
  webhook_id = sursa_webhook.many[count.index].id
}`).apply()
	p.Requests()
	p.planIsEmpty()
	requests := p.Requests()
	assert.Equal(t, 1, requests[sandbox.ListWebhooks])
	assert.LessOrEqual(t, requests[sandbox.AnyRoute], 11)
}

func TestEveryWayOfAskingForLogsGetsThem(t *testing.T) {
	p := newBuiltProject(t)
	p.config(webhookWith("")).apply()
	quiet := p.cli.Env
	for _, variable := range []string{"TF_LOG=debug", "TF_LOG=JSON", "TF_LOG_PROVIDER=DEBUG"} {
		p.cli.Env = slices.Concat(quiet, []string{variable})
		assert.Contains(t, p.run("plan"), "GET /v1/webhooks/1001 answered 200", variable)
	}
}
