package secret_test

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const (
	webhookKind    = "sursa_webhook"
	rotationKind   = "sursa_webhook_secret_rotation"
	revocationKind = "sursa_webhook_secret_revocation"
)

// slot is one webhook with its optional rotation and revocation, and its receiver.
type slot struct {
	baseURL string
	config  slotConfig
	state   slotState
	plan    slotPlan
	backup  slotState

	held                    string          // by the receiver: what was last saved in state
	everSaved               map[string]bool // secrets
	triggerIsNew            bool            // no apply has succeeded with it yet
	rotatedOverAnother      bool            // on top of someone else's rotation
	lostRotationOverAnother bool            // and then state lost that apply
}

type slotConfig struct {
	webhook, rotation                      values
	hasWebhook, hasRotation, hasRevocation bool
	unknownAtPlan                          string // an argument of the rotation
}

type slotState struct{ webhook, rotation, revocation instance }

type slotPlan struct {
	refreshed                            slotState
	webhook, rotation, revocation        values
	replacesRotation, replacesRevocation bool
	existingSecret                       string
	warnings                             []string
}

// machine is Terraform, Sursa and two receivers.
type machine struct {
	*core
	sursa        *sandbox.Server
	variations   sandbox.Variations
	slots        []*slot
	hasPlan      bool
	apiKey       string
	isForeign    bool // the key is another organisation's
	hasOtherKeys bool
	triggers     int
}

func (m *machine) liveWebhooks(s *slot) []sandbox.Webhook {
	return slices.DeleteFunc(m.sursa.Webhooks(), func(w sandbox.Webhook) bool { return !strings.HasPrefix(w.URL, s.baseURL) })
}

// live returns the webhook with an id, or the zero value.
func (m *machine) live(id string) sandbox.Webhook {
	for _, webhook := range m.sursa.Webhooks() {
		if webhook.ID == id {
			return webhook
		}
	}
	return sandbox.Webhook{}
}

func (m *machine) secretIn(state slotState) string {
	if encrypted := state.rotation.values.text("encrypted_secret"); encrypted != "" {
		return acc.Decrypt(m.t, encrypted)
	}
	return state.rotation.values.text("secret")
}

func (s *slot) webhookConfig() values {
	if !s.config.hasWebhook {
		return nil
	}
	return s.config.webhook
}

func (s *slot) rotationConfig(webhook values) values {
	if !s.config.hasWebhook || !s.config.hasRotation {
		return nil
	}
	config := maps.Clone(s.config.rotation)
	config["webhook_id"] = webhook["id"]
	if s.plan.existingSecret != "" {
		config["existing_secret_wo"] = text(s.plan.existingSecret)
	}
	return config
}

func (s *slot) revocationConfig(webhook, rotation values) values {
	if rotation == nil || !s.config.hasRevocation {
		return nil
	}
	return values{"webhook_id": webhook["id"], "rotated_at": rotation["rotated_at"]}
}

func (m *machine) planAll() (isEmpty bool, err error) {
	m.startPhase(m.apiKey)
	m.hasPlan, isEmpty = false, true
	for _, s := range m.slots {
		if err := m.planSlot(s); err != nil {
			return false, slotError{err, s}
		}
		was := s.plan.refreshed
		isEmpty = isEmpty && isNoOp(was.webhook.values, s.plan.webhook) &&
			isNoOp(was.rotation.values, s.plan.rotation) && isNoOp(was.revocation.values, s.plan.revocation)
	}
	m.hasPlan = true
	return isEmpty, nil
}

type slotError struct {
	error
	slot *slot
}

func (m *machine) planSlot(s *slot) error {
	m.warnings = nil
	s.plan = slotPlan{refreshed: s.state}
	plan := &s.plan
	var webhookErr, rotationErr error
	plan.refreshed.webhook, webhookErr = m.refresh(webhookKind, s.state.webhook)
	plan.refreshed.rotation, rotationErr = m.refresh(rotationKind, s.state.rotation)
	m.requireNothingLeftState(s.state, plan.refreshed)
	if err := errors.Join(webhookErr, rotationErr); err != nil {
		return err
	}
	m.requireTrueClaims(s, plan.refreshed)

	webhook, replace := m.plan(webhookKind, plan.refreshed.webhook, s.webhookConfig())
	require.False(m.t, replace, "no change replaces a webhook")
	if live := m.live(webhook.values.text("id")); s.config.rotation["existing_secret_wo"].Type() != nil && live.ID != "" {
		plan.existingSecret = live.Secrets[0]
	}
	config := s.rotationConfig(webhook.values)
	if given, isSet := config[s.config.unknownAtPlan]; isSet {
		config[s.config.unknownAtPlan] = tftypes.NewValue(given.Type(), tftypes.UnknownValue)
	}
	rotation, replacesRotation := m.plan(rotationKind, plan.refreshed.rotation, config)
	revocation, replacesRevocation := m.plan(revocationKind, s.state.revocation, s.revocationConfig(webhook.values, rotation.values))
	plan.webhook, plan.rotation, plan.revocation = webhook.values, rotation.values, revocation.values
	plan.replacesRotation, plan.replacesRevocation = replacesRotation, replacesRevocation
	plan.warnings = m.warnings
	return nil
}

// applyAll applies the saved plan, or else a new one. If it is killed, nothing that it did is saved.
func (m *machine) applyAll(isKilled bool) (failures []error) {
	if !m.hasPlan {
		if _, err := m.planAll(); err != nil {
			return []error{err}
		}
	}
	m.hasPlan = false
	m.startPhase(m.apiKey)
	for _, s := range m.slots {
		watch := m.watchReceiver(s)
		next, err := m.applySlot(s, isKilled)
		watch()
		if err != nil {
			failures = append(failures, slotError{err, s})
		}
		if s.plan.refreshed.rotation.values.text("status") == "superseded" {
			s.rotatedOverAnother = true
			s.lostRotationOverAnother = s.lostRotationOverAnother || isKilled
		}
		if !isKilled {
			m.save(s, next)
		}
	}
	return failures
}

// applySlot destroys in one order and creates in the other.
func (m *machine) applySlot(s *slot, isKilled bool) (next slotState, err error) {
	next = s.plan.refreshed
	if s.plan.revocation == nil || s.plan.replacesRevocation {
		next.revocation = instance{}
	}
	if s.plan.rotation == nil || s.plan.replacesRotation {
		if next.rotation, err = m.apply(rotationKind, next.rotation, nil, nil); err != nil {
			return next, err
		}
	}
	if next.webhook, err = m.apply(webhookKind, next.webhook, s.webhookConfig(), s.plan.webhook); err != nil {
		return next, err
	}
	m.requireNothingLeftState(slotState{webhook: s.state.webhook}, next)
	if m.mistookWebhookForNew(s, next) {
		return next, errors.New("the CLI stops the apply")
	}
	before := next
	if next.rotation, err = m.apply(rotationKind, next.rotation, s.rotationConfig(next.webhook.values), s.plan.rotation); err != nil {
		return next, err
	}
	if m.secretIn(next) != m.secretIn(before) {
		m.requireTrueClaims(s, next)
		m.requireNewSecretForNewTrigger(s, before, next)
	}
	s.triggerIsNew = s.triggerIsNew && isKilled
	if isKilled {
		return next, nil // before the receiver has the secret, and so before the revocation
	}
	if next.revocation.values == nil && s.plan.revocation != nil {
		next.revocation, err = m.apply(revocationKind, instance{}, s.revocationConfig(next.webhook.values, next.rotation.values), s.plan.revocation)
		m.outwaitLag() // the rotation cannot know of this write
	}
	return next, err
}

// mistookWebhookForNew is the one case in which the second plan has to contradict the first.
func (m *machine) mistookWebhookForNew(s *slot, next slotState) bool {
	isFirstOfLiveWebhook := s.plan.rotation != nil && next.rotation.values == nil && s.plan.refreshed.webhook.values != nil
	if !isFirstOfLiveWebhook || s.config.unknownAtPlan != "webhook_id" || s.warnedOfFirstRotation() {
		return false
	}
	replanned, _ := m.plan(rotationKind, next.rotation, s.rotationConfig(next.webhook.values))
	require.True(m.t, s.plan.rotation["previous_secret"].IsKnown() && !replanned.values["previous_secret"].IsKnown(),
		"a first rotation of a live webhook is neither announced nor stopped")
	return true
}

func (s *slot) warnedOfFirstRotation() bool {
	return slices.Contains(s.plan.warnings, "This plan rotates the secret of an existing webhook")
}

func (m *machine) save(s *slot, next slotState) {
	if next.webhook.values.text("id") != s.state.webhook.values.text("id") {
		s.held = next.webhook.values.text("secret")
	}
	if secret := m.secretIn(next); secret != "" && secret != m.secretIn(s.state) {
		s.held = secret
	}
	s.state = next
	s.everSaved[s.held] = true
}

// outwaitLag follows what state cannot know of: no provider sees that before reads show it.
func (m *machine) outwaitLag() { m.sursa.Advance(sandbox.ReplicaLag) }
