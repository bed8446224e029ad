package secret_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestARevocationThatWaitedNoticesARotationMeanwhile(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.Triggered("1")).Apply()
	held := p.State().Secret()
	p.Inject(sandbox.RevokeSecret, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		p.RotateByHand()
		sandbox.Status(429, "45")(w, r, next)
	})
	output := p.Config(acc.Triggered("1") + `
resource "sursa_webhook_secret_revocation" "waited" {
  webhook_id = ` + acc.Rotation + `.webhook_id
  rotated_at = ` + acc.Rotation + `.rotated_at
}`).ApplyFails()
	assert.Contains(t, output, "Sursa reports a later rotation")
	assert.True(t, p.Verifies(held))
}

func TestTheDebugLogSaysWhyItRotated(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Config(acc.Triggered("1")).Apply()
	p.Inject(sandbox.RotateSecret, 1, sandbox.Status(429, "1"))
	p.Setenv("TF_LOG_PROVIDER", "debug")
	p.Setenv("TF_LOG_PATH", "provider.log")
	p.Config(acc.Triggered("2")).Apply()
	log := p.Read("provider.log")
	for _, fields := range [][]string{
		{"Decided on a step", "step=rotate", `reason="a trigger or a recipient changed"`},
		{"Trying again", "429 Too Many Requests"},
		{"Waiting", `reason="the rate limit"`},
	} {
		fields = append(fields, "webhook_id="+p.Webhook().ID)
		hasAll := func(line string) bool {
			return !slices.ContainsFunc(fields, func(field string) bool { return !strings.Contains(line, field) })
		}
		assert.True(t, slices.ContainsFunc(strings.Split(log, "\n"), hasAll), "no line has %q", fields)
	}
}
