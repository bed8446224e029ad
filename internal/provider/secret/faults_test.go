package secret_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/statecheck"
	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// failsWith is a step that changes the trigger to 2 while every rotation meets a fault.
func failsWith(w *acc.World, fault sandbox.Fault, want string) resource.TestStep {
	return resource.TestStep{
		PreConfig: func() {
			w.ClearFaults()
			w.Inject(sandbox.RotateSecret, sandbox.Always, fault)
		},
		Config:      acc.Triggered("2"),
		ExpectError: acc.Error(want),
	}
}

func losesTheReply(w *acc.World) resource.TestStep {
	return failsWith(w, sandbox.LoseReply, "may have taken effect")
}

func TestLostRepliesTakeEffectOnceAndKeepTheirSecret(t *testing.T) {
	w := acc.NewWorld(t)
	for _, route := range []sandbox.Route{sandbox.CreateWebhook, sandbox.RotateSecret} {
		w.Inject(route, 2, sandbox.LoseReply)
		w.Inject(route, 1, sandbox.CutBody)
		w.Inject(route, 1, sandbox.ProxyPage(502))
	}
	w.Run([]resource.TestStep{{Config: acc.RotationWith(""), ConfigStateChecks: w.Then(func(s acc.State) {
		assert.Equal(t, []string{s.Secret(), s.Text(acc.Webhook, "secret")}, w.Webhook().Secrets)
		assert.Equal(t, 1, w.Webhook().Rotations)
	})}})
}

func TestNextApplyFetchesARotationThatWasNeverAnswered(t *testing.T) {
	for _, variations := range []string{"", "no-rotation-fields", "secret-only-rotation"} {
		t.Run(variations, func(t *testing.T) {
			w := acc.NewWorld(t, acc.Playing(variations))
			var held string
			w.Run([]resource.TestStep{
				{Config: acc.Triggered("1"), PostApplyFunc: func() { held = w.Webhook().Secrets[0] }},
				losesTheReply(w),
				failsWith(w, sandbox.ProxyPage(200), "Could not rotate"),
				failsWith(w, sandbox.ProxyPage(404), "Could not rotate"),
				failsWith(w, sandbox.Status(503, ""), "Could not rotate"),
				{
					PreConfig: func() {
						w.ClearFaults()
						w.Warnings() // without times, the plan that lost its reply had to warn of an overlap
					},
					Config: acc.RotationWith("triggers = { n = 1 }\noverlap_hours = 48"), // even if the change is taken back
					ConfigStateChecks: w.Then(func(s acc.State) {
						warnings := w.Warnings()
						assert.Contains(t, warnings, "finishes a rotation whose reply was lost")
						assert.NotContains(t, warnings, "an overlap short")
						assert.Equal(t, []string{s.Secret(), held}, w.Webhook().Secrets, "the receivers' secret is still valid")
						assert.Equal(t, held, s.Text(acc.Rotation, "previous_secret"))
					}),
				},
			})
		})
	}
}

func TestAnImportedRotationFetchesItsLostReply(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.WebhookWith("")).Apply()
	held := p.Webhook().Secrets[0]
	p.Config(acc.RotationWith("")).Do("import", acc.Rotation, "1001")
	p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.LoseReply)
	p.ApplyFails()
	p.ClearFaults()
	output := p.Apply()
	assert.Contains(t, output, "finishes a rotation whose reply was lost")
	assert.NotContains(t, output, "an overlap short")
	assert.Equal(t, []string{p.State().Secret(), held}, p.Webhook().Secrets)
}

func TestASupersededReplayIsNotTakenForTheCurrentSecret(t *testing.T) {
	for name, c := range map[string]struct {
		variations string
		gap        time.Duration
	}{
		"a day later":                  {"secret-only-rotation", acc.Day},
		"seconds later":                {"secret-only-rotation", 0},
		"seconds later, with its time": {"", 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := acc.NewWorld(t, acc.Playing(c.variations))
			w.Run([]resource.TestStep{
				{Config: acc.Triggered("1")},
				losesTheReply(w),
				{
					PreConfig: func() {
						w.ClearFaults()
						w.Advance(c.gap)
						w.RotateByHand()
					},
					Config:            acc.Triggered("2"),
					ConfigStateChecks: append(rotated(t, w, 4), acc.Saved(acc.Rotation, "previous_secret", knownvalue.Null())),
				},
			})
		})
	}
}

func TestASecretThatIsSupersededBetweenTwoAttemptsIsNotCalledCurrent(t *testing.T) {
	w := acc.NewWorld(t, acc.Playing("secret-only-rotation"))
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1")},
		{
			PreConfig: func() {
				w.Inject(sandbox.RotateSecret, 1, sandbox.CutBody)
				w.Inject(sandbox.RotateSecret, 1, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
					w.Advance(time.Minute)
					w.RotateByHand()
					next.ServeHTTP(rw, r)
				})
			},
			Config:             acc.Triggered("2"),
			ConfigStateChecks:  []statecheck.StateCheck{acc.Saved(acc.Rotation, "status", knownvalue.StringExact("superseded"))},
			ExpectNonEmptyPlan: true,
		},
		{Config: acc.Triggered("2"), ConfigStateChecks: rotated(t, w, 4)},
	})
}

func TestALateFetchKnowsThatTheOverlapIsOver(t *testing.T) {
	for variations, rotations := range map[string]int{"": 2, "forgotten-keys": 3} {
		t.Run(variations, func(t *testing.T) {
			w := acc.NewWorld(t, acc.Playing(variations))
			w.Run([]resource.TestStep{
				{Config: acc.Triggered("1")},
				losesTheReply(w),
				{
					PreConfig: func() {
						w.ClearFaults()
						w.Advance(2 * acc.Day)
					},
					Config: acc.Triggered("2"),
					ConfigStateChecks: append(rotated(t, w, rotations), w.Then(func(s acc.State) {
						assert.Equal(t, len(w.Webhook().Secrets) == 1, s.Text(acc.Rotation, "previous_secret_expires_at") == "null")
					}, acc.Saved(acc.Rotation, "previous_secret", knownvalue.Null()))...),
				},
			})
		})
	}
}

func TestFetchingWithZeroOverlapRevokes(t *testing.T) {
	w := acc.NewWorld(t)
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1")},
		losesTheReply(w),
		{
			PreConfig:         w.ClearFaults,
			Config:            acc.RotationWith("triggers = { n = 2 }\noverlap_hours = 0"),
			ConfigStateChecks: rotated(t, w, 2),
			PostApplyFunc:     func() { assert.Len(t, w.Webhook().Secrets, 1) },
		},
	})
}

func TestFailedRotationKeepsTheOldTrigger(t *testing.T) {
	for _, variations := range []string{"", "stored-errors", "stored-errors,no-rotation-fields"} {
		t.Run(variations, func(t *testing.T) {
			w := acc.NewWorld(t, acc.Playing(variations))
			w.Run([]resource.TestStep{
				{Config: acc.Triggered("1")},
				failsWith(w, sandbox.Status(500, ""), "Could not rotate"),
				{RefreshState: true, ExpectNonEmptyPlan: true, Check: resource.ComposeAggregateTestCheckFunc(
					resource.TestCheckResourceAttr(acc.Rotation, "triggers.n", "1"),
					resource.TestCheckResourceAttrWith(acc.Rotation, "secret", func(secret string) error { return currentSecret(w).CheckValue(secret) }),
				)},
				{PreConfig: w.ClearFaults, Config: acc.Triggered("2"), ConfigStateChecks: rotated(t, w, 2)},
			})
		})
	}
}

func TestAnErrorAfterARotationTookEffectLeadsToNoSecondOneUnannounced(t *testing.T) {
	w := acc.NewWorld(t)
	failsAfterwards := func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		sandbox.Status(500, "")(rw, r, next)
	}
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1")},
		failsWith(w, failsAfterwards, "Could not rotate"),
		{PreConfig: w.ClearFaults, Config: acc.Triggered("2"), ConfigStateChecks: rotated(t, w, 2)},
	})
}

func TestFailedReceiverUpdateRevokesNothingAndRotatesOnce(t *testing.T) {
	w := acc.NewWorld(t)
	config := acc.Triggered("2") + acc.ToReceiver + acc.Revocation
	w.Run([]resource.TestStep{
		{Config: acc.Triggered("1") + acc.ToReceiver + acc.Revocation},
		{PreConfig: func() { w.Store.Broken.Store(true) }, Config: config, ExpectError: acc.Error("The secret store is down")},
		{
			PreConfig: func() {
				assert.Equal(t, []string{w.Receiver.Held()}, w.Webhook().Secrets[1:])
				w.Store.Broken.Store(false)
			},
			Config:            config,
			ConfigPlanChecks:  acc.Plan(acc.Planned(acc.Rotation, "secret", currentSecret(w))),
			ConfigStateChecks: rotated(t, w, 2),
			PostApplyFunc:     func() { assert.Equal(t, []string{w.Receiver.Held()}, w.Webhook().Secrets) },
		},
	})
}

func TestAProxysPageIsNoRevocation(t *testing.T) {
	w := acc.NewWorld(t)
	w.Inject(sandbox.RevokeSecret, 1, sandbox.ProxyPage(200))
	config := acc.RotationWith("") + acc.ToReceiver + acc.Revocation
	w.Run([]resource.TestStep{
		{Config: config, ExpectError: acc.Error("Could not revoke")},
		{Config: config, PostApplyFunc: func() { assert.Len(t, w.Webhook().Secrets, 1) }},
	})
}

func TestRestoredStateFetchesForTheSameTriggerAndRotatesForANewOne(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.Triggered("1")).Apply()
	backup := p.Read("terraform.tfstate")
	p.Config(acc.Triggered("2")).Apply()
	before := p.Webhook()

	p.Write("terraform.tfstate", backup)
	assert.Contains(t, p.Apply(), "unless it finishes a killed apply")
	assert.Equal(t, before, p.Webhook())
	assert.Equal(t, before.Secrets[1], p.State().Text(acc.Rotation, "previous_secret"))

	for _, trigger := range []string{"3", "2"} { // the second time, the replay is superseded
		known := p.Webhook().Secrets
		p.Write("terraform.tfstate", backup)
		p.Config(acc.Triggered(trigger)).Apply()
		assert.Equal(t, []string{p.State().Secret(), known[0]}, p.Webhook().Secrets)
		assert.NotContains(t, known, p.Webhook().Secrets[0])
	}
}

// These are the limits that the guide to failures states.
func TestWhatCannotBeFetchedIsAnnouncedBeforeItRotatesAgain(t *testing.T) {
	withoutKey := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.Header.Del("Idempotency-Key")
		next.ServeHTTP(w, r)
	}
	for name, c := range map[string]struct {
		variations, saved string
		server            sandbox.Fault
	}{
		"a first rotation":           {"", acc.WebhookWith(""), sandbox.Pass},
		"a server that ignores keys": {"", acc.Triggered("1"), withoutKey},
		"a reply without its time":   {"secret-only-rotation", acc.Triggered("1"), sandbox.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			p := acc.NewProject(t, acc.Playing(c.variations))
			p.Inject(sandbox.RotateSecret, sandbox.Always, c.server)
			p.Config(c.saved).Apply()
			held, beforeTheKill := p.Webhook().Secrets[0], p.Read("terraform.tfstate")
			p.Config(acc.Triggered("2")).Apply()
			p.Write("terraform.tfstate", beforeTheKill)

			plan := p.Do("plan")
			assert.Contains(t, plan, "cuts an overlap short")
			assert.NotContains(t, plan, "import this resource")
			p.Apply()
			assert.NotContains(t, p.Webhook().Secrets, held)
			assert.Equal(t, p.Webhook().Secrets[0], p.State().Secret())
		})
	}
}

func TestAKilledRotationIsFetchedAlthoughTheOverlapHasChanged(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.Triggered("1")).Do("apply", "-auto-approve")
	beforeTheKill := p.Read("terraform.tfstate")
	p.Config(acc.RotationWith("triggers = { n = 2 }\noverlap_hours = 48")).Do("apply", "-auto-approve")
	lost := p.Webhook()
	p.Write("terraform.tfstate", beforeTheKill)

	output := p.Config(acc.RotationWith("triggers = { n = 2 }\noverlap_hours = 168")).Apply()
	assert.Equal(t, lost, p.Webhook())
	assert.Equal(t, lost.Secrets[0], p.State().Secret())
	assert.NotContains(t, output, "import this resource", "the secret that receivers hold is not one to adopt")
}

func TestWithoutTimesRestoredStateGetsNoLeakedSecretBack(t *testing.T) {
	p := acc.NewProject(t, acc.Playing("no-rotation-fields"))
	p.Config(acc.Triggered("A")).Do("apply", "-auto-approve")
	backup := p.Read("terraform.tfstate")
	p.Config(acc.Triggered("B")).Do("apply", "-auto-approve")
	p.RotateByHand()
	p.RotateByHand()
	p.Write("terraform.tfstate", backup)
	assert.Contains(t, p.Apply(), "may cut an overlap short")
	assert.Equal(t, p.Webhook().Secrets[0], p.State().Secret())
}

func TestASecretIsSavedAlthoughItsRevocationFails(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.Triggered("1")).Do("apply", "-auto-approve")
	p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.LoseReply)
	p.Config(acc.Triggered("2")).ApplyFails()
	p.ClearFaults()
	p.Inject(sandbox.RevokeSecret, sandbox.Always, sandbox.Status(403, ""))
	assert.Contains(t, p.Config(acc.RotationWith("triggers = { n = 2 }\noverlap_hours = 0")).Do("apply", "-auto-approve"), "still signs")
	saved := p.State().Secret()
	assert.Equal(t, p.Webhook().Secrets[0], saved)

	p.ClearFaults()
	assert.Contains(t, p.Apply(), "revokes a webhook's previous secret")
	assert.Equal(t, []string{saved}, p.Webhook().Secrets)
}
