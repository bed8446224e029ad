package secret_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/hashicorp/terraform-plugin-testing/tfjsonpath"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestMain(m *testing.M) { acc.Main(m) }

// rotated expects a number of rotations, and that state holds the newest secret.
func rotated(t *testing.T, w *acc.World, times int) []statecheck.StateCheck {
	return w.Then(func(s acc.State) {
		assert.Equal(t, times, w.Webhook().Rotations)
		assert.Equal(t, w.Webhook().Secrets[0], s.Secret())
	})
}

// currentSecret is what Sursa signs with at the moment of the check.
func currentSecret(w *acc.World) acc.Later { return func() string { return w.Webhook().Secrets[0] } }

func after(w *acc.World, span time.Duration) func() { return func() { w.Advance(span) } }

func TestNoDeliveryIsDroppedThroughARotation(t *testing.T) {
	w := acc.NewWorld(t)
	var old string
	var stopTraffic func()
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1") + acc.ToReceiver},
		{
			PreConfig: func() { old, stopTraffic = w.Receiver.Held(), w.Traffic() },
			Config:    acc.Triggered("2") + acc.ToReceiver,
			ConfigStateChecks: w.Then(func(s acc.State) {
				stopTraffic()
				assert.Equal(t, "1001", w.Webhook().ID)
				assert.Equal(t, []string{s.Secret(), old}, w.Webhook().Secrets)
				assert.Equal(t, s.Secret(), w.Receiver.Held(), "the consumer has the new secret after the same apply")
				assert.Equal(t, old, s.Text(acc.Rotation, "previous_secret"))
			}, acc.Saved(acc.Webhook, "secret", knownvalue.NotNull())),
		},
		{
			PreConfig: func() { stopTraffic = w.Traffic() },
			Config:    acc.RotationWith("triggers = { n = 2 }\noverlap_hours = 0") + acc.ToReceiver,
			ConfigStateChecks: w.Then(func(s acc.State) {
				stopTraffic()
				assert.Contains(t, w.Warnings(), "revokes a webhook's previous secret")
				assert.False(t, w.Verifies(old))
				assert.True(t, w.Verifies(s.Secret()))
				assert.Equal(t, 2, w.Webhook().Rotations)
			}, acc.Saved(acc.Rotation, "previous_secret", knownvalue.Null())),
		},
	})
}

func TestOneApplyRotatesUpdatesTheReceiverAndRevokes(t *testing.T) {
	w := acc.NewWorld(t)
	var old string
	var stopTraffic func()
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1") + acc.ToReceiver + acc.Revocation},
		{
			PreConfig: func() { old, stopTraffic = w.Receiver.Held(), w.Traffic() },
			Config:    acc.Triggered("2") + acc.ToReceiver + acc.Revocation,
			ConfigStateChecks: w.Then(func(s acc.State) {
				stopTraffic()
				assert.Equal(t, []string{s.Secret()}, w.Webhook().Secrets)
				assert.False(t, w.Verifies(old))
			}),
		},
	})
}

func TestChangesThatDoNotRotateKeepTheSecretKnown(t *testing.T) {
	w := acc.NewWorld(t)
	var before sandbox.Webhook
	steps := []resource.TestStep{{Config: acc.RotationWith(`rotate_after = "90d"`) + acc.ToReceiver, PostApplyFunc: func() { before = w.Webhook() }}}
	for _, arguments := range []string{
		"triggers = {}\nrotate_after = \" 2160H\"", "triggers = { n = null }\nrotate_after = \"120d\"", "overlap_hours = 168", "overlap_hours = 1",
	} {
		steps = append(steps, resource.TestStep{
			Config: acc.RotationWith(arguments) + acc.ToReceiver,
			ConfigPlanChecks: acc.Plan(
				acc.Planned(acc.Rotation, "secret", currentSecret(w)),
				plancheck.ExpectResourceAction(acc.Consumer, plancheck.ResourceActionNoop)),
			PostApplyFunc: func() { assert.Equal(t, before, w.Webhook(), arguments) },
		})
	}
	w.Run(steps)
}

// later is a value that is unknown whenever its version changes.
func later(version, value string) string {
	return fmt.Sprintf("\nresource \"terraform_data\" \"later\" {\ntriggers_replace = %q\ninput = %q\n}", version, value)
}

func TestUnknownTriggerRotatesOnlyForANewValue(t *testing.T) {
	w := acc.NewWorld(t)
	unknown := func(name string) plancheck.PlanCheck {
		return plancheck.ExpectUnknownValue(acc.Rotation, tfjsonpath.New(name))
	}
	step := func(version, value string, rotations int, previous plancheck.PlanCheck) resource.TestStep {
		return resource.TestStep{
			Config:            acc.RotationWith("triggers = { n = terraform_data.later.output }") + acc.ToReceiver + later(version, value),
			ConfigPlanChecks:  acc.Plan(unknown("secret"), unknown("version"), previous),
			ConfigStateChecks: rotated(t, w, rotations),
		}
	}
	w.Run([]resource.TestStep{
		step("a", "1", 1, acc.Planned(acc.Rotation, "previous_secret", knownvalue.Null())),
		step("b", "1", 1, unknown("previous_secret")),
		step("c", "2", 2, unknown("previous_secret")),
	})
}

func TestWebhookIDChangesInPlaceAndRotatesOnlyForAnotherWebhook(t *testing.T) {
	w := acc.NewWorld(t)
	w.Register(acc.HookURL + "/first")
	w.Register(acc.HookURL + "/second")
	step := func(version, name string, first, second int) resource.TestStep {
		return resource.TestStep{
			Config: later(version, acc.HookURL+name) + `
data "sursa_webhook" "w" { url = terraform_data.later.output }
resource "sursa_webhook_secret_rotation" "r" { webhook_id = data.sursa_webhook.w.id }`,
			ConfigStateChecks: w.Then(func(s acc.State) {
				all := w.Webhooks()
				assert.Equal(t, []int{first, second}, []int{all[0].Rotations, all[1].Rotations})
				assert.Equal(t, all[second].Secrets[0], s.Secret())
			}, acc.Saved(acc.Rotation, "previous_secret", knownvalue.Null())),
		}
	}
	moved := step("c", "/second", 1, 1)
	moved.ConfigPlanChecks = acc.Plan(plancheck.ExpectResourceAction(acc.Rotation, plancheck.ResourceActionUpdate))
	w.Run([]resource.TestStep{step("a", "/first", 1, 0), step("b", "/first", 1, 0), moved})
}

func TestScheduleRotatesOncePerPeriod(t *testing.T) {
	w := acc.NewWorld(t)
	config := acc.RotationWith(`rotate_after = "90d"`)
	var first string
	w.Run([]resource.TestStep{
		{Config: config, ConfigStateChecks: w.Then(func(s acc.State) {
			rotatedAt, err := time.Parse(time.RFC3339, s.Text(acc.Rotation, "rotated_at"))
			require.NoError(t, err)
			assert.Equal(t, rotatedAt.Add(90*acc.Day).Format(time.RFC3339Nano), s.Text(acc.Rotation, "next_rotation_at"))
			first = s.Secret()
		})},
		{
			PreConfig: after(w, 89*acc.Day), Config: config,
			ConfigStateChecks: append(rotated(t, w, 1), acc.Saved(acc.Rotation, "previous_secret_expires_at", knownvalue.Null())),
		},
		{PreConfig: after(w, acc.Day), RefreshState: true, ExpectNonEmptyPlan: true, Check: resource.TestCheckResourceAttr(acc.Rotation, "status", "due")},
		{Config: config, ConfigStateChecks: w.Then(func(s acc.State) { assert.Equal(t, []string{s.Secret(), first}, w.Webhook().Secrets) })},
	})
}

func TestAWeeklyApplyRotatesEveryWeek(t *testing.T) {
	w := acc.NewWorld(t)
	var steps []resource.TestStep
	for week, gap := range []time.Duration{0, 7*acc.Day - 2*time.Minute, 7*acc.Day + 2*time.Minute, 7*acc.Day - 2*time.Minute} {
		steps = append(steps, resource.TestStep{PreConfig: after(w, gap), Config: acc.RotationWith(`rotate_after = "7d"`), ConfigStateChecks: rotated(t, w, week+1)})
	}
	w.Run(steps)
}

func TestANewScheduleIsJudgedAtApply(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{
		{Config: acc.RotationWith(`rotate_after = "10d"`)},
		{PreConfig: after(w, 20*acc.Day), Config: acc.RotationWith(`rotate_after = "30d"`), ConfigStateChecks: rotated(t, w, 1)},
		{Config: acc.RotationWith(`rotate_after = "15d"`), ConfigStateChecks: rotated(t, w, 2)},
	})
}

func TestDeadlinesMayPassBetweenASavedPlanAndItsApply(t *testing.T) {
	w := acc.NewWorld(t)
	config := acc.RotationWith(`rotate_after = "10d"`)
	pastTheOverlap, pastTheSchedule := acc.Meanwhile(after(w, 2*acc.Day)), acc.Meanwhile(after(w, 9*acc.Day))
	w.Run([]resource.TestStep{
		{Config: config},
		{Config: acc.RotationWith("rotate_after = \"10d\"\noverlap_hours = 48"), ConfigPlanChecks: acc.Plan(pastTheOverlap)},
		{Config: config, ConfigPlanChecks: acc.Plan(pastTheSchedule), ConfigStateChecks: rotated(t, w, 1), ExpectNonEmptyPlan: true},
		{Config: config, ConfigStateChecks: rotated(t, w, 2)},
	})
}

// That provider reads the real clock, so its period is made old in state instead.
func TestTimeRotatingRotatesOncePerPeriod(t *testing.T) {
	acc.Install(t, "time")
	p := acc.NewProject(t)
	// Importing sets empty triggers. Without them here, the first apply would replace the period with one
	// that starts now, and a later replacement within the same second would give the same id.
	p.Config(acc.RotationWith("triggers = { period = time_rotating.monthly.id }") + `
resource "time_rotating" "monthly" {
  rotation_days = 30
  triggers      = {}
}`).Do("init")
	start := time.Now().Add(-20 * acc.Day).UTC().Format(time.RFC3339)
	p.Do("import", "time_rotating.monthly", start+",0,0,30,0,0")
	p.Apply()
	p.Apply()
	state := p.State()
	require.Equal(t, start, state.Text("time_rotating.monthly", "id"))
	require.Equal(t, 1, p.Webhook().Rotations)

	p.Write("terraform.tfstate", strings.ReplaceAll(p.Read("terraform.tfstate"), state.Text("time_rotating.monthly", "rotation_rfc3339"), "2001-01-01T00:00:00Z"))
	p.Apply()
	p.Apply()
	assert.Equal(t, 2, p.Webhook().Rotations)
}

func TestVersionFits32BitsAndGrowsAcrossReplacement(t *testing.T) {
	w := acc.NewWorld(t)
	var versions []int64
	noteVersion := w.Then(func(s acc.State) {
		version, err := strconv.ParseInt(s.Text(acc.Rotation, "version"), 10, 32)
		require.NoError(t, err)
		versions = append(versions, version)
	})
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1"), ConfigStateChecks: noteVersion},
		{Config: acc.Triggered("2"), ConfigStateChecks: noteVersion},
		{Config: acc.Triggered("2"), Taint: []string{acc.Rotation}, ConfigStateChecks: append(rotated(t, w, 3), noteVersion...)},
	})
	assert.IsIncreasing(t, versions)
}

func TestLifecycleOnEveryKindOfServer(t *testing.T) {
	for _, variations := range []string{
		"no-rotation-fields,no-list",
		"no-rotation-fields,no-list,string-ids",
		"string-ids,whole-second-replies,rotated-at-registration,empty-pages,rounded-up-times,late-first-write",
		"secret-only-rotation,lagging-reads,whole-second-reads,upper-case-statuses",
	} {
		t.Run(variations, func(t *testing.T) {
			w := acc.NewWorld(t, acc.Playing(variations))
			var old string
			w.Run([]resource.TestStep{
				{Config: acc.Triggered("1") + acc.ToReceiver, PostApplyFunc: func() { old = w.Receiver.Held() }},
				{Config: acc.Triggered("2") + acc.ToReceiver, ConfigStateChecks: w.Then(func(s acc.State) {
					assert.Equal(t, old, s.Text(acc.Rotation, "previous_secret"))
					assert.True(t, w.Verifies(old))
				})},
				{Config: acc.RotationWith("triggers = { n = 2 }\noverlap_hours = 0") + acc.ToReceiver, PostApplyFunc: func() { assert.False(t, w.Verifies(old)) }},
				{Config: acc.Triggered("3") + acc.ToReceiver + acc.Revocation, PostApplyFunc: func() {
					assert.Equal(t, []string{w.Receiver.Held()}, w.Webhook().Secrets)
					assert.Equal(t, 3, w.Webhook().Rotations)
				}},
			})
			assert.Empty(t, w.Webhooks())
		})
	}
}
