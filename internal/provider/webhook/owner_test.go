package webhook_test

import (
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const otherOrganisation = "belongs to another organisation"

func TestDeletedWebhookIsMadeAgainWithItsRotation(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{
		{Config: acc.RotationWith("")},
		{
			PreConfig: w.DeleteByHand,
			Config:    acc.RotationWith(""),
			ConfigPlanChecks: acc.Plan(
				plancheck.ExpectResourceAction(acc.Webhook, plancheck.ResourceActionCreate),
				plancheck.ExpectResourceAction(acc.Rotation, plancheck.ResourceActionCreate)),
			ConfigStateChecks: w.Then(func(s acc.State) { assert.True(t, w.Verifies(s.Secret())) }),
		},
		{Config: acc.RotationWith(""), Destroy: true, ConfigPlanChecks: acc.Plan(acc.Meanwhile(w.DeleteByHand))},
	})
}

// isUntouched is a step that finds the webhook and its secret in state, with nothing to plan.
func isUntouched(t *testing.T, w *acc.World) resource.TestStep {
	return resource.TestStep{
		PreConfig:        w.ClearFaults,
		Config:           acc.RotationWith(""),
		ConfigPlanChecks: plansNothing,
		ConfigStateChecks: w.Then(func(s acc.State) {
			assert.Equal(t, w.Webhook().ID, s.Text(acc.Webhook, "id"))
			assert.Equal(t, w.Webhook().Secrets[0], s.Secret())
			assert.Equal(t, 1, w.Webhook().Rotations)
		}),
	}
}

func TestOnlyAConfirmedDeletionChangesState(t *testing.T) {
	w := acc.NewWorld(t)
	meets := func(route sandbox.Route, fault sandbox.Fault, want string) resource.TestStep {
		return resource.TestStep{
			PreConfig: func() {
				w.ClearFaults()
				w.Inject(route, sandbox.Always, fault)
			},
			Config:      acc.RotationWith(""),
			Destroy:     route == sandbox.DeleteWebhook,
			ExpectError: acc.Error(want),
		}
	}
	w.Run([]resource.TestStep{
		{Config: acc.RotationWith("")},
		meets(sandbox.AnyRoute, sandbox.Status(401, ""), "Check api_key or SURSA_API_KEY"),
		meets(sandbox.AnyRoute, sandbox.Status(403, ""), "webhooks:manage"),
		meets(sandbox.AnyRoute, sandbox.ProxyPage(404), "a proxy or a wrong endpoint"),
		meets(sandbox.AnyRoute, sandbox.ProxyPage(200), "answered 200 OK: the reply is not JSON"),
		meets(sandbox.ReadWebhook, sandbox.Status(404, ""), "still has a delivery log"),
		{PreConfig: w.ClearFaults, Config: acc.RotationWith("") + acc.ProviderAt(w.Endpoint+"/api", w.APIKey(), ""), ExpectError: acc.Error("check the endpoint")},
		isUntouched(t, w),
		meets(sandbox.DeleteWebhook, sandbox.Status(404, ""), "still has a delivery log"),
		meets(sandbox.DeleteWebhook, sandbox.ProxyPage(200), "a proxy or a wrong endpoint"),
		{
			PreConfig: w.ClearFaults, Config: acc.WebhookWith(""), ConfigPlanChecks: plansNothing,
			ConfigStateChecks: []statecheck.StateCheck{acc.Saved(acc.Webhook, "id", knownvalue.StringExact("1001"))},
		},
	})
}

func TestAnotherOrganisationsKeyChangesNothing(t *testing.T) {
	for name, hasEvents := range map[string]bool{"with events": true, "with empty feeds": false} {
		t.Run(name, func(t *testing.T) {
			w := acc.NewWorld(t)
			other := w.AddOrganisation()
			if hasEvents {
				w.PublishCard()
				other.Publish(sandbox.Event{Type: "card.published"})
			}
			wrongKey := acc.RotationWith("") + acc.ProviderAt(w.Endpoint, other.APIKey(), "")
			w.Run([]resource.TestStep{
				{Config: acc.RotationWith("")},
				{Config: wrongKey, ExpectError: acc.Error(otherOrganisation, "terraform state rm")},
				{RefreshState: true, ExpectError: acc.Error(otherOrganisation)},
				{Config: wrongKey, Destroy: true, ExpectError: acc.Error(otherOrganisation)},
				isUntouched(t, w),
			})
			assert.Empty(t, other.Webhooks())
		})
	}
}

func TestANewKeyOfTheSameOrganisationJustWorks(t *testing.T) {
	w := acc.NewWorld(t)
	w.PublishCard()
	withNewKey := func() string { return acc.RotationWith("") + acc.ProviderAt(w.Endpoint, w.AddAPIKey(), "") }
	w.Run([]resource.TestStep{
		{Config: withNewKey()},
		{Config: withNewKey(), ConfigPlanChecks: plansNothing},
		{PreConfig: w.DeleteByHand, Config: withNewKey(), ConfigStateChecks: w.Then(func(s acc.State) { assert.True(t, w.Verifies(s.Secret())) })},
	})
}

func TestWithAnEmptyFeedAKeyBecomesTheOwnersOnceItHasSeenTheWebhook(t *testing.T) {
	w := acc.NewWorld(t)
	withNewKey := func() string { return acc.WebhookWith("") + acc.ProviderAt(w.Endpoint, w.AddAPIKey(), "") }
	second, third := withNewKey(), withNewKey()
	isCreated := acc.Plan(plancheck.ExpectResourceAction(acc.Webhook, plancheck.ResourceActionCreate))
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("")},
		{Config: second},
		{PreConfig: w.DeleteByHand, Config: second, ConfigPlanChecks: isCreated},
		// The same holds for a feed that had events once.
		{PreConfig: func() { w.Publish(sandbox.Event{Type: "question.asked"}) }, Config: second},
		{PreConfig: func() { w.Advance(31 * acc.Day) }, Config: third},
		{PreConfig: w.DeleteByHand, Config: third, ConfigPlanChecks: isCreated},
	})
}

// Without a refresh, as with a saved plan, only update and delete themselves can notice.
func TestWritesReachNoOtherOrganisationAndNoOtherServer(t *testing.T) {
	p := acc.NewProject(t)
	neighbour := acc.NewNeighbour(t)
	p.PublishCard()
	neighbour.PublishCard() // with the same org_id
	p.Config(acc.Triggered("1")).Apply()
	neighbour.Advance(time.Second)
	require.Equal(t, p.Webhook().ID, neighbour.Register("https://theirs.example.com/"))
	ours, theirs := p.Webhook(), neighbour.Webhook()

	for provider, want := range map[string]string{
		neighbour.Provider(""): "another webhook under that id",
		acc.ProviderAt(p.Endpoint, p.AddOrganisation().APIKey(), ""): otherOrganisation,
	} {
		p.Write("provider.tf", provider)
		assert.Contains(t, p.Config(acc.Triggered("1")).Fails("plan"), want)
		assert.Contains(t, p.ApplyFails("-destroy", "-refresh=false"), want)
		assert.Contains(t, p.Config(acc.Triggered("2")).ApplyFails("-refresh=false"), want)
		assert.Contains(t, p.Config(strings.Replace(acc.Triggered("1"), acc.HookURL, acc.HookURL+"/new", 1)).ApplyFails("-refresh=false"), want)
		assert.Equal(t, ours.Secrets[0], p.State().Secret())
	}
	assert.Equal(t, ours, p.Webhook())
	assert.Equal(t, theirs, neighbour.Webhook())
}

func TestRefreshFindsNoDriftAfterAnApplyWhateverTheKey(t *testing.T) {
	for _, variations := range []string{"", "whole-second-replies,respelling", "whole-second-reads,rotated-at-registration"} {
		t.Run(variations, func(t *testing.T) {
			p := acc.NewProject(t, acc.Playing(variations))
			p.PublishCard()
			p.Config(acc.RotationWith("")).Apply()
			for range 2 {
				p.Do("plan", "-refresh-only", "-detailed-exitcode")
				p.Write("provider.tf", acc.ProviderAt(p.Endpoint, p.AddAPIKey(), ""))
			}
		})
	}
}

func TestAnUpdateChecksCreatedAtEvenForTheOwner(t *testing.T) {
	w := acc.NewWorld(t)
	reuseTheID := func() {
		w.Inject(sandbox.ReadWebhook, 1, sandbox.EditReply(func(webhook sandbox.Object) { webhook["created_at"] = []byte(`"2001-01-01T00:00:00Z"`) }))
	}
	w.Run([]resource.TestStep{
		{Config: acc.WebhookWith("")},
		{Config: acc.WebhookWith(`description = "x"`), ConfigPlanChecks: acc.Plan(acc.Meanwhile(reuseTheID)), ExpectError: acc.Error("another webhook under that id")},
	})
	assert.Zero(t, w.Requests()[sandbox.UpdateWebhook])
}

func TestTheFeedsFirstEventIsNoDriftAndItsTroubleStopsNoPlan(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.RotationWith("")).Do("apply", "-auto-approve")
	p.Do("plan", "-refresh-only", "-detailed-exitcode")
	p.Publish(sandbox.Event{Type: "question.asked"})
	p.Requests()
	p.Do("plan", "-refresh-only", "-detailed-exitcode")
	assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 1, sandbox.ReadWebhook: 1}, p.Requests())

	p.Inject(sandbox.ListEvents, sandbox.Always, sandbox.Status(429, "3600"))
	assert.Contains(t, p.Apply("-replace="+acc.Webhook), "1 added")
}
