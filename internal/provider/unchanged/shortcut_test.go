package unchanged_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
)

func TestMain(m *testing.M) { acc.Main(m) }

// With this many, most are answered from the shared list, and so offered to the shortcut.
const fleetSize = 30

func fleet(webhookArguments, rotationArguments string) string {
	return fmt.Sprintf(`
resource "sursa_webhook" "w" {
  count  = %[1]d
  url    = "https://hooks.example.com/${count.index}"
  events = ["card.published"]
  %[2]s
}
resource "sursa_webhook_secret_rotation" "r" {
  count      = %[1]d
  webhook_id = sursa_webhook.w[count.index].id
  %[3]s
}`, fleetSize, webhookArguments, rotationArguments)
}

func TestTheShortcutHidesNoChangeAndNoWarning(t *testing.T) {
	w := acc.NewWorld(t)
	forAll := func(method, path, body string) {
		for _, webhook := range w.Webhooks() {
			w.ByHand(method, "/"+webhook.ID+path, body)
		}
	}
	allAre := func(description, status string, rotations int) func() {
		return func() {
			for _, webhook := range w.Webhooks() {
				assert.Equal(t, fmt.Sprint(description, status, rotations), fmt.Sprint(webhook.Description, webhook.Status, webhook.Rotations))
			}
		}
	}
	resuming := fleet("resume_when_paused = true", "")
	pauseAll := func() {
		w.PublishCard() // which the receiver refuses
		w.PublishCard()
		w.Advance(4 * acc.Day)
	}
	w.Run([]resource.TestStep{
		{Config: fleet(`description = "x"`, "overlap_hours = 1")},
		{
			Config:            fleet("", ""), // back to the defaults
			ConfigStateChecks: []statecheck.StateCheck{acc.Saved(acc.Rotation+"[0]", "overlap_hours", knownvalue.Int64Exact(24))},
			PostApplyFunc:     allAre("", "active", 1),
		},
		{
			PreConfig: func() {
				pauseAll()
				forAll("PATCH", "", `{"description":"drift"}`)
				forAll("POST", "/rotate-secret", "")
			},
			Config: fleet("", ""), PostApplyFunc: allAre("", "paused", 3),
		},
		{
			PreConfig: func() { w.Warnings() },
			Config:    fleet("", ""), PlanOnly: true,
			PostApplyFunc: func() { assert.Equal(t, fleetSize, strings.Count(w.Warnings(), "is paused")) },
		},
		{Config: resuming, PostApplyFunc: allAre("", "active", 3)},
		{
			PreConfig: func() {
				pauseAll()
				w.Advance(4 * acc.Day)
				allAre("", "paused", 3)()
			},
			Config: resuming, PostApplyFunc: allAre("", "active", 3),
		},
	})
}

func TestOneRefreshGivesStateFromAnOlderCLIItsIdentities(t *testing.T) {
	acc.Needs(t, acc.Identities)
	p := acc.NewProject(t)
	p.Config(fleet("", "")).Apply()
	identity := regexp.MustCompile(`"identity":\s*\{[^}]*\},`)
	p.Write("terraform.tfstate", identity.ReplaceAllString(p.Read("terraform.tfstate"), ""))
	require.NotContains(t, p.Read("terraform.tfstate"), `"identity":`)
	p.Do("apply", "-refresh-only", "-auto-approve")
	assert.Len(t, identity.FindAllString(p.Read("terraform.tfstate"), -1), 2*fleetSize)
}
