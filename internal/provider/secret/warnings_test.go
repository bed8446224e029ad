package secret_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
)

func TestPlanWarnings(t *testing.T) {
	p := acc.NewProject(t)
	assert.NotContains(t, p.Config(acc.AsAdvised("")).Apply(), "Warning")

	p.Requests()
	assert.Equal(t, 1, strings.Count(p.Config(acc.WebhookWith("store_secret = false")).Apply(), "destroys the only copy"))
	assert.Equal(t, 1, p.Webhook().Rotations)
	assert.Zero(t, acc.Writes(p.Requests()), "delete changes nothing")

	output := p.Config(acc.AsAdvised("")).Do("plan")
	assert.Contains(t, output, "must switch to it within the overlap of 24 hours")
	assert.Contains(t, output, "cuts an overlap short")
	p.Apply()

	assert.Contains(t, p.Config(acc.AsAdvised("overlap_hours = 0.5")).Fails("plan"), "0.5 is not a whole number from 0 to 168")
	output = p.Config(acc.AsAdvised("overlap_hours = terraform_data.later.output") + later("a", "0")).Do("plan")
	assert.Contains(t, output, "This plan may revoke a webhook's previous secret")
	assert.NotContains(t, output, "rotate a secret")

	p.Advance(2 * acc.Day)
	assert.NotContains(t, p.Config(acc.AsAdvised("triggers = { n = 1 }")).Do("plan"), "Warning")
	assert.Contains(t, p.Config(acc.AsAdvised("triggers = { n = 1 }\noverlap_hours = 0")).Do("plan"), "with no overlap")
	p.Apply()
	assert.Equal(t, []string{p.State().Secret()}, p.Webhook().Secrets)
	assert.NotContains(t, p.Config("").Apply(), "Warning", "the webhook goes too")
}
