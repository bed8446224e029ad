package secret_test

import (
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// endsASecret matches the warnings with which a plan says so.
var endsASecret = regexp.MustCompile(`an overlap short|no overlap|previous secret|reply was lost|not known yet`)

// watchReceiver is promise 1: the secret that receivers hold stops signing only when its overlap
// runs out, or in an apply whose plan said so. Call the result after the apply.
func (m *machine) watchReceiver(s *slot) (check func()) {
	before := m.live(s.plan.refreshed.webhook.values.text("id"))
	held := s.held()
	if !slices.Contains(before.Secrets, held) {
		return func() {}
	}
	isCurrent, overlapEnd := before.Secrets[0] == held, m.sursa.OverlapEnd(before.ID)
	return func() {
		hasRunOut := !isCurrent && !m.sursa.Now().Before(overlapEnd)
		if slices.Contains(m.live(before.ID).Secrets, held) || hasRunOut || s.wasMeddledInApply {
			return
		}
		plansRevocation := s.plan.revocation != nil && (s.plan.replacesRevocation || s.plan.refreshed.revocation.values == nil)
		saidSo := s.plan.webhook == nil || plansRevocation || slices.ContainsFunc(s.plan.warnings, endsASecret.MatchString)
		require.True(m.t, saidSo, "the receiver was cut off, and the plan said only %q", s.plan.warnings)
	}
}

// watchRevocation holds the manual's recipe to more: its revocation never ends the receiver's secret, whatever the plan said.
func (m *machine) watchRevocation(s *slot, state slotState) (check func()) {
	id := state.webhook.values.text("id")
	// What someone hides or state forgets, no confirmation from before can know.
	signed := s.config.hasConfirmation && !s.changedUnseen && slices.Contains(m.live(id).Secrets, s.held())
	return func() {
		if signed && !s.wasMeddledInApply {
			require.Contains(m.t, m.live(id).Secrets, s.held(), "a revocation after a confirmation cut the receiver off")
		}
	}
}

// requireTrueClaims is promise 2: a secret that state calls current or previous does sign, as of the last refresh.
func (m *machine) requireTrueClaims(s *slot, state slotState) {
	if !s.changedUnseen {
		m.requireCurrentSecret(s, state)
	}
}

// requireCurrentSecret also holds for every secret that an apply saves, on every server: none
// that has stopped signing ever comes back as current.
func (m *machine) requireCurrentSecret(s *slot, state slotState) {
	if s.wasMeddledInApply { // after the secret was saved
		return
	}
	rotation := state.rotation.values
	signing := m.live(rotation.text("webhook_id")).Secrets
	status, secret := rotation.text("status"), m.secretIn(state)
	if (status == "current" || status == "due") && secret != s.wrongSecret {
		require.Equal(m.t, signing[0], secret, "the secret that state calls current")
	}
	if previous := rotation.text("previous_secret"); previous != "" && !s.previousIsUnknowable && !s.adoptedWrongly[previous] {
		require.Contains(m.t, signing, previous, "the secret that state calls previous")
	}
}

// requireNothingLeftState is promise 3: nothing leaves state unless the organisation that owns it says that it is gone.
func (m *machine) requireNothingLeftState(before, after slotState) {
	if id := before.webhook.values.text("id"); id != after.webhook.values.text("id") {
		require.Empty(m.t, m.live(id).ID, "a live webhook left state")
	}
	if id := before.rotation.values.text("webhook_id"); after.rotation.values == nil {
		require.Empty(m.t, m.live(id).ID, "the secret of a live webhook left state")
	}
}

func (m *machine) requireNewSecretForNewTrigger(s *slot, before, after slotState) {
	if s.triggerIsNew && before.rotation.values.text("status") != "imported" {
		require.False(m.t, s.everSaved[m.secretIn(after)], "a new trigger got a replayed secret")
	}
}

var (
	suggestedImport  = regexp.MustCompile(`id = "(\w+)"`)
	furtherDuplicate = regexp.MustCompile(`Webhook (\w+) is a duplicate too`)
)

// settle is promise 4: once faults stop, one apply settles. It may take a step that an error names first.
func (m *machine) settle() {
	m.sursa.ClearFaults()
	m.hasPlan, m.hasFaults = false, false
	if m.isForeign {
		m.apiKey, m.isForeign = m.sursa.APIKey(), false
	}
	for _, s := range m.slots {
		s.config.unknownAtPlan = ""
		s.mend()
		if s.changedUnseen {
			m.giveNewTrigger(s)
		}
	}
	// Each webhook may need one step to leave state, and one to enter it.
	for steps := 0; ; {
		failures := m.applyAll(false)
		if len(failures) == 0 {
			break
		}
		steps += len(failures)
		require.LessOrEqual(m.t, steps, 2*len(m.slots))
		for _, err := range failures {
			m.followAdvice(err.(slotError)) //nolint:errorlint // applyAll wraps nothing around it
		}
	}
	// Adopting never rotates, so an overdue secret takes the second apply that its warning announces.
	if slices.ContainsFunc(m.slots, (*slot).adoptedAnOverdueSecret) {
		require.Empty(m.t, m.applyAll(false))
	}
	isEmpty, err := m.planAll()
	require.NoError(m.t, err)
	require.True(m.t, isEmpty, "the next plan is empty")
	for _, s := range m.slots {
		m.requireAsConfigured(s)
	}
}

func (s *slot) adoptedAnOverdueSecret() bool {
	return slices.Contains(s.applyWarnings, "An adopted secret is overdue")
}

func (m *machine) followAdvice(failure slotError) {
	s := failure.slot
	// A new key, while the feed is empty, cannot show that it is the owner's.
	if strings.Contains(failure.Error(), "terraform state rm") && m.hasOtherKeys {
		require.Empty(m.t, m.live(s.state.webhook.values.text("id")).ID, failure.Error())
		s.state = slotState{}
		return
	}
	suggestion := suggestedImport.FindStringSubmatch(failure.Error())
	require.NotNil(m.t, suggestion, "only the duplicate guard may stop a fault-free apply: %v", failure)
	m.startPhase(m.apiKey)
	imported, err := m.importBy(webhookKind, suggestion[1])
	require.NoError(m.t, err)
	s.state.webhook = imported
	for _, duplicate := range furtherDuplicate.FindAllStringSubmatch(failure.Error(), -1) {
		require.True(m.t, m.variations.Respell || m.variations.ExpandPatterns, "only another spelling gets a duplicate past the guard")
		m.sursa.Admin("DELETE", "/v1/webhooks/"+duplicate[1], "")
	}
}

func (m *machine) requireAsConfigured(s *slot) {
	live, config, state := m.live(s.state.webhook.values.text("id")), s.config.webhook, s.plan.refreshed
	if !s.config.hasWebhook {
		require.Nil(m.t, s.state.webhook.values)
		return
	}
	if !m.variations.OmitList { // without which there is no duplicate guard
		require.Len(m.t, m.liveWebhooks(s), 1)
	}
	require.Equal(m.t, config.text("description"), live.Description)
	require.Equal(m.t, strings.TrimSuffix(sursa.CanonicalURL(config.text("url")), "/"), strings.TrimSuffix(sursa.CanonicalURL(live.URL), "/"))
	require.True(m.t, config["events"].Equal(stringSet(live.Events...)) || config["events"].Equal(stringSet("card.*")) && len(live.Events) == 4)
	if !s.config.hasRotation {
		if secret := state.webhook.values.text("secret"); secret != "" && live.Rotations == 0 {
			require.Equal(m.t, live.Secrets[0], secret)
		}
		return
	}
	require.Equal(m.t, live.Secrets[0], m.secretIn(state))
	if !m.variations.OmitRotationFields {
		require.Equal(m.t, state.rotation.values.text("previous_secret_expires_at") != "", len(live.Secrets) == 2, "state knows whether an overlap is open")
	}
}
