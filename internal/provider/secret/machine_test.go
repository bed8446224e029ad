package secret_test

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const (
	webhookKind      = "sursa_webhook"
	rotationKind     = "sursa_webhook_secret_rotation"
	confirmationKind = "sursa_webhook_secret_confirmation"
	revocationKind   = "sursa_webhook_secret_revocation"
)

// slot is one webhook with its optional rotation, confirmation and revocation, and its receiver.
type slot struct {
	baseURL string
	config  slotConfig
	state   slotState
	plan    slotPlan
	backup  slotState

	handOver
	everSaved    map[string]bool // secrets
	triggerIsNew bool            // no apply has succeeded with it yet
	wrongSecret  string          // given to adopt in place of the current one

	wasMeddledInApply bool     // someone else has rotated during the apply under way
	applyWarnings     []string // of the latest apply

	// What the provider cannot know, as the guide to failures says.
	adoptedWrongly       map[string]bool // no call can check a secret
	changedUnseen        bool            // Sursa reports no rotations, and state has missed a change to its secret
	rotatedOverAnother   bool            // an apply has rotated on top of someone else's rotation
	previousIsUnknowable bool            // and state has lost that apply, or it has missed a change
}

type slotConfig struct {
	webhook, rotation                      values
	hasWebhook, hasRotation, hasRevocation bool
	hasConfirmation                        bool   // before the revocation, as in the manual's recipe
	unknownAtPlan                          string // an argument of the rotation
}

type slotState struct{ webhook, rotation, confirmation, revocation instance }

type slotPlan struct {
	refreshed                                   slotState
	webhook, rotation, confirmation, revocation values
	replacesRotation, replacesRevocation        bool
	existingSecret                              string
	warnings                                    []string
}

// machine is Terraform, Sursa and two receivers.
type machine struct {
	*core
	sursa         *sandbox.Server
	variations    sandbox.Variations
	slots         []*slot
	lag           time.Duration
	isRateLimited bool
	hasPlan       bool
	hasFaults     bool
	apiKey        string
	isForeign     bool // the key is another organisation's
	hasOtherKeys  bool
	triggers      int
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

func (m *machine) confirmationConfig(s *slot, webhook, rotation values) values {
	if rotation == nil || !s.config.hasConfirmation {
		return nil
	}
	config := values{"webhook_id": webhook["id"], "url": text(s.receiverURL()), "timeout": text("20s")}
	if rotation["secret"].IsNull() {
		config["secret_wo"], config["secret_wo_version"] = text(m.secretIn(slotState{rotation: instance{values: rotation}})), rotation["version"]
	} else {
		config["secret"] = rotation["secret"]
		if !rotation["age_recipients"].IsFullyKnown() { // so it may turn out to be write-only
			config["secret_wo_version"] = rotation["version"]
		}
	}
	return config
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
			isNoOp(was.rotation.values, s.plan.rotation) &&
			isNoOp(was.confirmation.values, s.plan.confirmation) && isNoOp(was.revocation.values, s.plan.revocation)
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

	webhook, replace, err := m.plan(webhookKind, plan.refreshed.webhook, s.webhookConfig())
	require.NoError(m.t, err)
	require.False(m.t, replace, "no change replaces a webhook")
	if live := m.live(webhook.values.text("id")); s.config.rotation["existing_secret_wo"].Type() != nil && live.ID != "" {
		plan.existingSecret = cmp.Or(s.wrongSecret, live.Secrets[0])
	}
	config := s.rotationConfig(webhook.values)
	if given, isSet := config[s.config.unknownAtPlan]; isSet {
		config[s.config.unknownAtPlan] = tftypes.NewValue(given.Type(), tftypes.UnknownValue)
	}
	rotation, replacesRotation, err := m.plan(rotationKind, plan.refreshed.rotation, config)
	if err != nil {
		return err
	}
	confirmation, _, err := m.plan(confirmationKind, s.state.confirmation, m.confirmationConfig(s, webhook.values, rotation.values))
	require.NoError(m.t, err)
	plan.confirmation = confirmation.values
	revocation, replacesRevocation, err := m.plan(revocationKind, s.state.revocation, s.revocationConfig(webhook.values, rotation.values))
	plan.webhook, plan.rotation, plan.revocation = webhook.values, rotation.values, revocation.values
	plan.replacesRotation, plan.replacesRevocation = replacesRotation, replacesRevocation
	plan.warnings = m.warnings
	return err
}

// applyAll applies the saved plan, or else a new one. If it is killed, nothing that it did is saved.
func (m *machine) applyAll(isKilled bool) (failures []error) {
	for m.heedWarnings(); !m.hasPlan; m.heedWarnings() {
		if _, err := m.planAll(); err != nil {
			return []error{err}
		}
	}
	m.hasPlan = false
	m.startPhase(m.apiKey)
	for _, s := range m.slots {
		watch := m.watchReceiver(s)
		m.warnings = nil
		next, err := m.applySlot(s, isKilled)
		s.applyWarnings = m.warnings
		watch()
		if err != nil {
			failures = append(failures, slotError{err, s})
		}
		if s.plan.refreshed.rotation.values.text("status") == "superseded" {
			s.rotatedOverAnother = true
			s.previousIsUnknowable = s.previousIsUnknowable || isKilled
		}
		if !isKilled {
			m.save(s, next)
		} else {
			m.changeUnseen(s)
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
	before := next
	if next.rotation, err = m.apply(rotationKind, next.rotation, s.rotationConfig(next.webhook.values), s.plan.rotation); err != nil {
		return next, err
	}
	if m.secretIn(next) != m.secretIn(before) {
		m.requireCurrentSecret(s, next)
		m.requireNewSecretForNewTrigger(s, before, next)
	}
	s.triggerIsNew = s.triggerIsNew && isKilled
	if isKilled {
		return next, nil // before the receiver has the secret, and so before the revocation
	}
	m.store(s, next)
	confirmation := m.confirmationConfig(s, next.webhook.values, next.rotation.values)
	if next.confirmation, err = m.apply(confirmationKind, next.confirmation, confirmation, s.plan.confirmation); err != nil {
		return next, err
	}
	if next.revocation.values == nil && s.plan.revocation != nil {
		defer m.watchRevocation(s, next)()
		next.revocation, err = m.apply(revocationKind, instance{}, s.revocationConfig(next.webhook.values, next.rotation.values), s.plan.revocation)
		if err != nil || m.hasFaults {
			m.outwaitLag() // the rotation cannot know of this write, and the revocation may not have seen reads catch up
		}
		s.previousIsUnknowable = s.previousIsUnknowable || m.variations.OmitRotationFields
	}
	return next, err
}

func (m *machine) save(s *slot, next slotState) {
	m.store(s, next)
	s.state = next
	s.everSaved[s.written] = true
}

// store hands over a secret that an apply has brought.
func (m *machine) store(s *slot, next slotState) {
	if secret := m.secretIn(next); secret != "" && secret != m.secretIn(s.state) {
		s.write(secret)
		s.changedUnseen = false
	} else if next.webhook.values.text("id") != s.state.webhook.values.text("id") {
		s.write(next.webhook.values.text("secret"))
	}
}

// outwaitLag follows what state cannot know of: no provider sees that before reads show it.
func (m *machine) outwaitLag() { m.sursa.Advance(m.lag) }
