package acceptance

import (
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
	p := newProject(t)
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

func TestGuardDoesNotGuessWhenTheListFails(t *testing.T) {
	p := newProject(t)
	p.Inject(sandbox.ListWebhooks, sandbox.Always, sandbox.Status(503, ""))
	assert.Contains(t, p.config(webhookWith("")).applyFails(), "Could not check for a duplicate")
	assert.Empty(t, p.Webhooks())
}
