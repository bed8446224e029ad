package secret_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
)

func TestAnUnknownIDThatIsALiveWebhooksIsNotRotatedUnannounced(t *testing.T) {
	const rotationOfLive = `
resource "terraform_data" "id" {
  input      = "1001"
  depends_on = [sursa_webhook.w]
}
resource "sursa_webhook_secret_rotation" "r" { webhook_id = terraform_data.id.output }`
	t.Run("beside a new webhook", func(t *testing.T) {
		p := acc.NewProject(t)
		p.Register(acc.HookURL + "/live")
		output, err := p.Config(acc.WebhookWith("")+rotationOfLive).CLI.Run(t.Context(), "apply", "-auto-approve")
		require.Error(t, err)
		assert.Contains(t, output, "inconsistent final plan")
		assert.Contains(t, output, "rotates the secret of an existing webhook")
		assert.Zero(t, p.Webhooks()[0].Rotations)
		p.Apply()
		assert.Equal(t, p.Webhooks()[0].Secrets[0], p.State().Secret())
	})
	t.Run("in place of another webhook", func(t *testing.T) {
		p := acc.NewProject(t)
		p.Register(acc.HookURL + "/live")
		p.Config(acc.RotationWith("")).Apply()
		assert.Contains(t, p.Config(acc.WebhookWith("")+rotationOfLive).Do("plan"), "may rotate the secret of an existing webhook")
	})
}

func TestAMovedRotationBesideANewWebhookIsTakenToBeForThatOne(t *testing.T) {
	p := acc.NewProject(t)
	p.Register(acc.HookURL + "/live")
	p.Config(acc.RotationWith("")).Apply()
	plan := p.Config(acc.WebhookWith("") + `
resource "sursa_webhook" "new" {
  url    = "https://new.example.com/sursa"
  events = ["card.published"]
}
resource "terraform_data" "id" {
  input      = "1001"
  depends_on = [sursa_webhook.new]
}
resource "sursa_webhook_secret_rotation" "r" { webhook_id = terraform_data.id.output }`).Do("plan")
	assert.NotContains(t, plan, "an existing webhook")
	assert.Contains(t, p.Apply(), "rotates the secret of an existing webhook", "the apply says so")
}
