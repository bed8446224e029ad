package secret_test

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const sincePlan = "rotated elsewhere since the plan"

func TestOutsideRotationIsRotatedAgainOnEveryKindOfServer(t *testing.T) {
	for _, variations := range []string{"", "whole-second-replies", "whole-second-reads", "secret-only-rotation,lagging-reads", "rotated-at-registration", "rounded-up-times"} {
		t.Run(variations, func(t *testing.T) {
			w := acc.NewWorld(t, acc.Playing(variations))
			config := acc.RotationWith("lifecycle { ignore_changes = all }") + acc.ToReceiver
			w.Run([]resource.TestStep{
				{Config: config, ConfigStateChecks: rotated(t, w, 1)},
				{
					PreConfig: func() {
						w.RotateByHand()
						w.Advance(sandbox.ReplicaLag)
					},
					RefreshState: true, ExpectNonEmptyPlan: true,
					Check: resource.TestCheckResourceAttr(acc.Rotation, "status", "superseded"),
				},
				{Config: config, ConfigStateChecks: w.Then(func(acc.State) {
					assert.Contains(t, w.Warnings(), "This plan cuts an overlap short:")
					assert.Equal(t, w.Webhook().Secrets[0], w.Receiver.Held())
					assert.Equal(t, 3, w.Webhook().Rotations)
				}, acc.Saved(acc.Rotation, "previous_secret", knownvalue.Null()))}, // we never held the outside secret
			})
		})
	}
}

func TestSavedPlanDoesNotRotateOverAnOutsideRotation(t *testing.T) {
	w := acc.NewWorld(t)
	isRefused := resource.TestStep{Config: acc.Triggered("2"), ConfigPlanChecks: acc.Plan(acc.Meanwhile(w.RotateByHand)), ExpectError: acc.Error(sincePlan)}
	afterAFailure := isRefused
	afterAFailure.PreConfig = w.ClearFaults
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1")},
		{
			PreConfig: func() { w.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.Status(503, "")) },
			Config:    acc.Triggered("2"), ExpectError: acc.Error("Could not rotate"),
		},
		afterAFailure,
		isRefused, // although this plan shows superseded
		{
			PreConfig: func() { assert.Equal(t, 3, w.Webhook().Rotations) },
			Config:    acc.Triggered("3"), ConfigStateChecks: rotated(t, w, 4),
		},
		{Config: acc.Triggered("4"), ConfigPlanChecks: isRefused.ConfigPlanChecks, ExpectError: acc.Error(sincePlan)},
		{Config: acc.Triggered("4"), ConfigStateChecks: rotated(t, w, 6)},
	})
	assert.Contains(t, w.Warnings(), "cuts an overlap short")
}

func TestAnOldFailureDoesNotExplainALaterRotation(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1")},
		{
			PreConfig: func() { w.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.Status(503, "")) },
			Config:    acc.Triggered("2"), ExpectError: acc.Error("Could not rotate"),
		},
		{PreConfig: w.ClearFaults, Config: acc.Triggered("1"), ConfigStateChecks: rotated(t, w, 1)},
		{
			PreConfig: func() {
				w.Advance(30 * acc.Day)
				w.RotateByHand()
			},
			Config: acc.Triggered("1"), ConfigStateChecks: rotated(t, w, 3),
		},
	})
	warnings := w.Warnings()
	assert.Contains(t, warnings, "This plan cuts an overlap short:")
	assert.NotContains(t, warnings, "reply was lost")
}

func TestTwoRotationsOnOneWebhookAreNamedAsTheCause(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{
		{
			Config: acc.RotationWith("") + `
resource "sursa_webhook_secret_rotation" "rival" { webhook_id = sursa_webhook.w.id }`,
			ExpectNonEmptyPlan: true,
			PostApplyFunc: func() {
				assert.Contains(t, w.Warnings(), "a second sursa_webhook_secret_rotation for the same webhook")
			},
		},
		{Config: acc.RotationWith(""), ConfigStateChecks: w.Then(func(s acc.State) { assert.True(t, w.Verifies(s.Secret())) })},
	})
}

func TestRevokingRefusesAfterALaterRotation(t *testing.T) {
	for name, config := range map[string]string{
		"resource":      acc.RotationWith("") + acc.ToReceiver + acc.Revocation,
		"overlap_hours": acc.RotationWith("overlap_hours = 0") + acc.ToReceiver,
	} {
		t.Run(name, func(t *testing.T) {
			w := acc.NewWorld(t)
			w.Run([]resource.TestStep{
				{Config: acc.RotationWith("") + acc.ToReceiver},
				{Config: config, ConfigPlanChecks: acc.Plan(acc.Meanwhile(w.RotateByHand)), ExpectError: acc.Error("Sursa reports a later rotation")},
				{
					PreConfig:     func() { assert.True(t, w.Verifies(w.Receiver.Held())) },
					Config:        config,
					PostApplyFunc: func() { assert.Equal(t, []string{w.Receiver.Held()}, w.Webhook().Secrets) },
				},
			})
		})
	}
}

func TestZeroOverlapRevokesAlthoughAReadShowsNoOverlap(t *testing.T) {
	w := acc.NewWorld(t)
	stale := sandbox.EditReply(func(webhook sandbox.Object) { webhook["previous_secret_expires_at"] = []byte("null") })
	w.Run([]resource.TestStep{
		{Config: acc.RotationWith("")},
		{
			PreConfig:         func() { w.Inject(sandbox.ReadWebhook, sandbox.Always, stale) },
			Config:            acc.RotationWith("overlap_hours = 0"),
			ConfigStateChecks: w.Then(func(s acc.State) { assert.Equal(t, []string{s.Secret()}, w.Webhook().Secrets) }),
		},
	})
}

func TestAReceiverThatIsGivenThePreviousSecretNeedsASecondApplyAfterARevocation(t *testing.T) {
	w := acc.NewWorld(t)
	const both = acc.ToReceiver + acc.Revocation + `
resource "terraform_data" "accepted" { input = sursa_webhook_secret_rotation.r.previous_secret }`
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1") + both},
		{Config: acc.Triggered("2") + both, ExpectNonEmptyPlan: true, ConfigStateChecks: []statecheck.StateCheck{acc.Saved("terraform_data.accepted", "input", knownvalue.NotNull())}},
		{Config: acc.Triggered("2") + both, ConfigStateChecks: append(rotated(t, w, 2), acc.Saved("terraform_data.accepted", "input", knownvalue.Null()))},
	})
}

func TestARotationElsewhereIsSeenAlthoughTheListLeavesItsTimeOut(t *testing.T) {
	p := acc.NewProject(t)
	p.Register(acc.HookURL)
	p.Config(`
data "sursa_webhook" "listed" { url = "`+acc.HookURL+`" }
resource "sursa_webhook_secret_rotation" "r" { webhook_id = data.sursa_webhook.listed.id }`).Do("apply", "-auto-approve")
	p.Advance(time.Minute)
	p.RotateByHand()
	p.Inject(sandbox.ListWebhooks, sandbox.Always, acc.OmitTimes)
	assert.Contains(t, p.Do("plan"), "replaces a secret that was superseded")
}
