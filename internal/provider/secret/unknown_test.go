package secret_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
)

// rotationOfLive rotates webhook 1001, under an id that is known only once another webhook has been created.
func rotationOfLive(arguments string) string {
	return acc.WebhookWith("") + `
resource "sursa_webhook" "new" {
  url    = "https://new.example.com/sursa"
  events = ["card.published"]
}
resource "terraform_data" "id" {
  input      = "1001"
  depends_on = [sursa_webhook.new]
}
resource "sursa_webhook_secret_rotation" "r" {
  webhook_id = terraform_data.id.output
  ` + arguments + `
}`
}

// Terraform does not say where an unknown id comes from, so a new webhook in the same plan proves nothing.
func TestAnExistingRotationWarnsOfAnUnknownIDAlthoughThePlanCreatesAWebhook(t *testing.T) {
	p := acc.NewProject(t)
	p.Register(acc.HookURL + "/live")
	p.Config(acc.RotationWith("")).Do("apply", "-auto-approve")
	plan := p.Config(rotationOfLive("")).Do("plan", "-out="+acc.SavedPlan)
	assert.Contains(t, plan, "may rotate the secret of a webhook that is not known yet")
	assert.Contains(t, plan, "cuts short an overlap")
	p.Do("apply", acc.SavedPlan)
	assert.Equal(t, p.Webhooks()[0].Secrets[0], p.State().Secret())
}

func TestANewRotationWithAnUnknownIDStopsUnlessItIsHarmless(t *testing.T) {
	for name, c := range map[string]struct {
		hasOverlap, stops    bool
		arguments, variation string
	}{
		"no overlap is open":         {},
		"an overlap is open":         {hasOverlap: true, stops: true},
		"it asks for no overlap":     {arguments: "overlap_hours = 0", stops: true},
		"Sursa reports no rotations": {variation: "no-rotation-fields", stops: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := acc.NewProject(t, acc.Playing(c.variation))
			p.Register(acc.HookURL + "/live")
			if c.hasOverlap {
				p.RotateByHand()
			}
			before := p.Webhook().Secrets
			assert.NotContains(t, p.Config(rotationOfLive(c.arguments)).Do("plan", "-out="+acc.SavedPlan), "Warning")
			if c.stops {
				output, err := p.CLI.Run(t.Context(), "apply", acc.SavedPlan)
				require.Error(t, err)
				assert.Regexp(t, acc.Error("its plan could not see this webhook yet"), output)
				require.Equal(t, before, p.Webhooks()[0].Secrets)
				assert.Regexp(t, "an overlap short|with no overlap", p.Do("plan", "-out="+acc.SavedPlan), "the next plan knows")
			}
			p.Do("apply", acc.SavedPlan)
			assert.Equal(t, p.Webhooks()[0].Secrets[0], p.State().Secret())
			assert.Equal(t, fmt.Sprint(c.stops), p.State().Text(acc.Rotation, "cuts_overlap_short"))
		})
	}
}

func TestAnOverlapThatRunsOutBeforeAFirstRotationIsNoError(t *testing.T) {
	p := acc.NewProject(t)
	p.Register(acc.HookURL)
	p.RotateByHand()
	p.Config(`resource "sursa_webhook_secret_rotation" "r" { webhook_id = 1001 }`).Do("plan", "-out="+acc.SavedPlan)
	p.Advance(2 * acc.Day)
	p.Do("apply", acc.SavedPlan)
	assert.Equal(t, "false", p.State().Text(acc.Rotation, "cuts_overlap_short"))
}

func TestAMockIDPlansWithAWarningAndFailsOnlyInAnApply(t *testing.T) {
	for kind, arguments := range map[string]string{"rotation": "", "revocation": `rotated_at = "2027-01-01T00:00:00Z"`} {
		t.Run(kind, func(t *testing.T) {
			p := acc.NewProject(t)
			p.Config("resource \"sursa_webhook_secret_" + kind + "\" \"r\" {\nwebhook_id = \"mock-id\"\n" + arguments + "\n}")
			plan := p.Do("plan")
			assert.Contains(t, plan, "finds no webhook mock-id")
			assert.Equal(t, 1, strings.Count(plan, "Warning"))
			assert.Contains(t, p.ApplyFails(), "There is no such webhook")
			assert.Zero(t, acc.Writes(p.Requests()))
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
