package secret_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
)

// Terraform does not say where an unknown id comes from, so a new webhook in the same plan proves nothing.
func TestAnUnknownIDIsWarnedOfAlthoughThePlanCreatesAWebhook(t *testing.T) {
	const rotationOfLive = `
resource "sursa_webhook" "new" {
  url    = "https://new.example.com/sursa"
  events = ["card.published"]
}
resource "terraform_data" "id" {
  input      = "1001"
  depends_on = [sursa_webhook.new]
}
resource "sursa_webhook_secret_rotation" "r" { webhook_id = terraform_data.id.output }`
	for name, before := range map[string]string{"a new rotation": acc.WebhookWith(""), "an existing rotation": acc.RotationWith("")} {
		t.Run(name, func(t *testing.T) {
			p := acc.NewProject(t)
			p.Register(acc.HookURL + "/live")
			p.Config(before).Do("apply", "-auto-approve")
			plan := p.Config(acc.WebhookWith("")+rotationOfLive).Do("plan", "-out="+acc.SavedPlan)
			assert.Contains(t, plan, "may rotate the secret of a webhook that is not known yet")
			assert.Contains(t, plan, "cuts short an overlap")
			p.Do("apply", acc.SavedPlan)
			assert.Equal(t, p.Webhooks()[0].Secrets[0], p.State().Secret())
		})
	}
}

func TestAStalePlanForAFirstRotationOrARevocationChangesNothing(t *testing.T) {
	const rotation = `resource "sursa_webhook_secret_rotation" "r" {
  webhook_id    = "1001"
  overlap_hours = 0
}`
	const revocation = `resource "sursa_webhook_secret_revocation" "r" {
  webhook_id = "1001"
  rotated_at = "2100-01-01T00:00:00Z"
}`
	for name, c := range map[string]struct {
		config, stoppedBy string
		isElsewhere       bool
	}{
		"a rotation, after another":    {rotation, "expected_secret_issued_at", false},
		"a rotation, somewhere else":   {rotation, "expected_secret_issued_at", true},
		"a revocation, somewhere else": {revocation, "webhook_created_at", true},
	} {
		t.Run(name, func(t *testing.T) {
			p := acc.NewBuiltProject(t)
			p.Register(acc.HookURL)
			p.Config(c.config).Do("plan", "-out="+acc.SavedPlan)
			reached := p.World
			if c.isElsewhere {
				reached = acc.NewNeighbour(t)
				reached.Advance(time.Minute)
				reached.Register(acc.HookURL)
				p.Setenv("SURSA_ENDPOINT", reached.Endpoint)
				p.Setenv("SURSA_API_KEY", reached.APIKey())
			}
			reached.RotateByHand()
			output, err := p.CLI.Run(t.Context(), "apply", acc.SavedPlan)
			require.Error(t, err)
			assert.Contains(t, output, c.stoppedBy)
			assert.Zero(t, acc.Writes(reached.Requests()))
		})
	}
}
