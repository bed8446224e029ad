package acceptance

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func triggered(value string) string { return rotationWith(`triggers = { n = "` + value + `" }`) }

const revocation = `
resource "sursa_webhook_secret_revocation" "r" {
  webhook_id = sursa_webhook.w.id
  rotated_at = sursa_webhook_secret_rotation.r.rotated_at
  depends_on = [aws_secretsmanager_secret_version.receiver]
}`

// publishDuring keeps events flowing while work runs, and checks that the receiver verified each at its first attempt.
func (p *project) publishDuring(work func()) {
	p.t.Helper()
	already := len(p.receiver.events())
	ctx, stop := context.WithCancel(p.t.Context())
	defer stop()
	published := make(chan []string, 1)
	go func() {
		var ids []string
		for ctx.Err() == nil {
			ids = append(ids, p.publish())
			p.Advance(0)
		}
		published <- ids
	}()
	work()
	stop()
	ids := <-published
	require.NotEmpty(p.t, ids)
	// A refused delivery would wait a minute for its retry, and hold back all the later ones.
	require.Equal(p.t, ids, p.receiver.events()[already:])
}

func TestNoDeliveryIsDroppedThroughARotation(t *testing.T) {
	p := newProject(t)
	p.config(triggered("1") + toReceiver).apply()
	id, old := p.webhook().ID, p.secret()

	p.publishDuring(func() { p.config(triggered("2") + toReceiver).apply() })
	assert.Equal(t, id, p.webhook().ID)
	assert.Equal(t, []string{p.secret(), old}, p.webhook().Secrets)
	assert.Equal(t, p.secret(), p.receiver.held(), "the consumer has the new secret after the same apply")
	assert.Equal(t, old, p.state(rotationAddress).text("previous_secret"))
	assert.Equal(t, "null", p.state(webhookAddress).text("secret"))

	p.publishDuring(func() {
		assert.Contains(t, p.config(rotationWith("triggers = { n = 2 }\noverlap_hours = 0")+toReceiver).apply(), "revokes a webhook's previous secret")
	})
	assert.False(t, p.verifies(old))
	assert.True(t, p.verifies(p.secret()))
	assert.Equal(t, 2, p.webhook().Rotations)
	assert.Equal(t, "null", p.state(rotationAddress).text("previous_secret"))
}

func TestOneApplyRotatesUpdatesTheReceiverAndRevokes(t *testing.T) {
	p := newProject(t)
	p.config(triggered("1") + toReceiver + revocation).apply()
	old := p.secret()
	p.publishDuring(func() { p.config(triggered("2") + toReceiver + revocation).apply() })
	assert.Equal(t, []string{p.secret()}, p.webhook().Secrets)
	assert.False(t, p.verifies(old))
}

func TestChangesThatDoNotRotate(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith(`rotate_after = "90d"`)).apply()
	before := p.webhook()
	for _, arguments := range []string{"triggers = {}\nrotate_after = \" 2160H\"", "overlap_hours = 168", "overlap_hours = 1"} {
		change := p.config(rotationWith(arguments)).savePlan()[rotationAddress]
		assert.Subset(t, change.After, map[string]string{"secret": before.Secrets[0]}, arguments)
		p.apply(savedPlan)
	}
	assert.Equal(t, before, p.webhook())
}

func TestUnknownTriggerRotatesOnlyForANewValue(t *testing.T) {
	p := newProject(t)
	apply := func(replaced, value string) {
		p.config(rotationWith("triggers = { n = terraform_data.n.output }") + toReceiver +
			fmt.Sprintf("\nresource \"terraform_data\" \"n\" {\ntriggers_replace = %q\ninput = %q\n}", replaced, value))
		assert.Subset(t, p.savePlan()[rotationAddress].AfterUnknown, map[string]bool{"secret": true, "previous_secret": true, "version": true})
		p.apply(savedPlan)
	}
	apply("a", "1")
	apply("b", "1")
	assert.Equal(t, 1, p.webhook().Rotations)
	apply("c", "2")
	assert.Equal(t, 2, p.webhook().Rotations)
}

func TestScheduleRotatesOncePerPeriod(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith(`rotate_after = "90d"`)).apply()
	state := p.state(rotationAddress)
	rotatedAt, err := time.Parse(time.RFC3339, state.text("rotated_at"))
	require.NoError(t, err)
	assert.Equal(t, rotatedAt.Add(90*day).Format(time.RFC3339Nano), state.text("next_rotation_at"))

	p.Advance(89 * day)
	p.apply()
	assert.Equal(t, "null", p.state(rotationAddress).text("previous_secret_expires_at"))
	assert.Equal(t, 1, p.webhook().Rotations)

	p.Advance(day)
	assert.Contains(t, p.apply(), `status = "due" -> (known after apply)`)
	assert.Equal(t, []string{p.secret(), state.text("secret")}, p.webhook().Secrets)
}

func TestANewScheduleIsJudgedAtApply(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith(`rotate_after = "10d"`)).apply()
	p.Advance(20 * day)
	p.config(rotationWith(`rotate_after = "30d"`)).apply()
	assert.Equal(t, 1, p.webhook().Rotations, "due under the old schedule only")
	p.config(rotationWith(`rotate_after = "15d"`)).apply()
	assert.Equal(t, 2, p.webhook().Rotations)
}

func TestDeadlinesMayPassBetweenASavedPlanAndItsApply(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith(`rotate_after = "10d"`)).apply()
	p.config(rotationWith("rotate_after = \"10d\"\noverlap_hours = 48")).savePlan()
	p.Advance(2 * day) // past the overlap
	p.apply(savedPlan)

	p.config(rotationWith(`rotate_after = "10d"`)).savePlan()
	p.Advance(9 * day) // past the schedule
	p.run("apply", savedPlan)
	assert.Equal(t, 1, p.webhook().Rotations, "the saved plan promised this secret")
	p.apply()
	assert.Equal(t, 2, p.webhook().Rotations)
}

func TestTimeRotatingRotatesOncePerPeriod(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith("triggers = { period = time_rotating.monthly.id }") + `
resource "time_rotating" "monthly" { rotation_days = 30 }`).run("init")
	// That provider reads the real clock, so its period is made old instead.
	p.run("import", "time_rotating.monthly", time.Now().Add(-20*day).UTC().Format(time.RFC3339)+",0,0,30,0,0")
	p.apply()
	p.apply()
	require.Equal(t, 1, p.webhook().Rotations)

	p.write("terraform.tfstate", strings.ReplaceAll(p.read("terraform.tfstate"), p.state("time_rotating.monthly").text("rotation_rfc3339"), "2001-01-01T00:00:00Z"))
	p.apply()
	p.apply()
	assert.Equal(t, 2, p.webhook().Rotations)
}

func TestFailedRotationKeepsTheOldTrigger(t *testing.T) {
	p := newProject(t)
	p.config(triggered("1")).apply()
	p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.Status(500, ""))
	assert.Contains(t, p.config(triggered("2")).applyFails(), "Could not rotate")
	assert.JSONEq(t, `{"n":"1"}`, p.state(rotationAddress).text("triggers"))
	assert.True(t, p.verifies(p.secret()))
	p.ClearFaults()
	p.apply()
	assert.Equal(t, 2, p.webhook().Rotations)
}

func TestFailedReceiverUpdateRevokesNothingAndRotatesOnce(t *testing.T) {
	p := newProject(t)
	p.config(triggered("1") + toReceiver + revocation).apply()
	old := p.secret()
	p.store.broken.Store(true)
	p.config(triggered("2") + toReceiver + revocation).applyFails()
	assert.Equal(t, []string{p.secret(), old}, p.webhook().Secrets)

	p.store.broken.Store(false)
	p.apply()
	assert.Equal(t, []string{p.receiver.held()}, p.webhook().Secrets)
	assert.Equal(t, 2, p.webhook().Rotations)
}

func TestOutsideRotationIsHealed(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith("") + toReceiver).apply()
	p.admin("POST", "/"+p.webhook().ID+"/rotate-secret", "")
	output := p.apply()
	assert.Contains(t, output, `status = "superseded"`)
	assert.Contains(t, output, "cuts an overlap short")
	assert.Equal(t, p.webhook().Secrets[0], p.receiver.held())
	assert.Equal(t, "null", p.state(rotationAddress).text("previous_secret"), "we never held the outside secret")
}

func TestSavedPlanDoesNotRotateOverAnOutsideRotation(t *testing.T) {
	p := newProject(t)
	p.config(triggered("1")).apply()
	p.config(triggered("2")).savePlan()
	p.admin("POST", "/"+p.webhook().ID+"/rotate-secret", "")
	assert.Contains(t, p.fails("apply", savedPlan), "rotated elsewhere since the plan")
	assert.True(t, p.verifies(p.secret()))
	assert.Contains(t, p.apply(), "cuts an overlap short")
}

func TestTwoRotationsOnOneWebhookAreNamedAsTheCause(t *testing.T) {
	p := newProject(t)
	p.config(rotationWith("")+`
resource "sursa_webhook_secret_rotation" "rival" { webhook_id = sursa_webhook.w.id }`).run("apply", "-auto-approve")
	assert.Contains(t, p.run("plan"), "a second sursa_webhook_secret_rotation for the same webhook")
	p.config(rotationWith("")).apply()
	assert.True(t, p.verifies(p.secret()))
}

func TestRevokingRefusesAfterALaterRotation(t *testing.T) {
	for name, config := range map[string]string{
		"resource":      rotationWith("") + toReceiver + revocation,
		"overlap_hours": rotationWith("overlap_hours = 0") + toReceiver,
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.config(rotationWith("") + toReceiver).apply()
			p.config(config).savePlan()
			p.admin("POST", "/"+p.webhook().ID+"/rotate-secret", "")
			assert.Contains(t, p.fails("apply", savedPlan), "Sursa reports a later rotation")
			assert.True(t, p.verifies(p.receiver.held()))

			p.apply()
			assert.Equal(t, []string{p.receiver.held()}, p.webhook().Secrets)
		})
	}
}

func TestVersionGrowsAcrossReplacement(t *testing.T) {
	p := newProject(t)
	version := func() int {
		number, err := strconv.Atoi(p.state(rotationAddress).text("version"))
		require.NoError(t, err)
		return number
	}
	p.config(triggered("1")).apply()
	first := version()
	p.config(triggered("2")).apply()
	second := version()
	p.apply("-replace=" + rotationAddress)
	assert.IsIncreasing(t, []int{first, second, version()})
}

func TestPlanWarnings(t *testing.T) {
	p := newProject(t)
	assert.NotContains(t, p.config(rotationWith("")).apply(), "Warning", "a new webhook has no receivers yet")

	p.Requests()
	assert.Contains(t, p.config(webhookWith("")).apply(), "destroys the only copy")
	assert.Equal(t, 1, p.webhook().Rotations)
	requests := p.Requests()
	assert.Equal(t, requests[sandbox.ReadWebhook], requests[sandbox.AnyRoute], "delete calls nothing")

	output := p.config(rotationWith("")).apply()
	assert.Contains(t, output, "must switch to it within the overlap of 24 hours")
	assert.Contains(t, output, "cuts an overlap short")

	assert.Contains(t, p.config(rotationWith("overlap_hours = 0.5")).fails("plan"), "0.5 is not a whole number from 0 to 168")

	p.Advance(2 * day)
	assert.NotContains(t, p.config(triggered("1")).run("plan"), "Warning")
	assert.Contains(t, p.config(rotationWith("triggers = { n = 1 }\noverlap_hours = 0")).apply(), "with no overlap")
	assert.Equal(t, []string{p.secret()}, p.webhook().Secrets)
}

func TestLifecycleWithoutTheOptionalAssumptions(t *testing.T) {
	for name, options := range map[string]sandbox.Options{
		"numeric ids": {OmitRotationFields: true, OmitList: true},
		"string ids":  {OmitRotationFields: true, OmitList: true, StringIDs: true},
		"only ids":    {StringIDs: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, options)
			p.config(triggered("1") + toReceiver).apply()
			old := p.secret()
			p.config(triggered("2") + toReceiver).apply()
			assert.Equal(t, old, p.state(rotationAddress).text("previous_secret"))
			assert.True(t, p.verifies(old))
			p.config(rotationWith("triggers = { n = 2 }\noverlap_hours = 0") + toReceiver).apply()
			assert.False(t, p.verifies(old))
			p.config(triggered("3") + toReceiver + revocation).apply()
			assert.Equal(t, []string{p.receiver.held()}, p.webhook().Secrets)
			p.destroy()
		})
	}
}
