package secret_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func init() { acc.SeedPropertyTests(100, 25) }

func TestAnyHistoryKeepsTheFourPromises(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			<-time.After(27 * 365 * acc.Day) // the fake clock starts in 2000, and a secret's version follows the time only from 2020
			m := newMachine(t)
			defer func() { <-time.After(time.Hour) }() // on the fake clock, for reads that are still in flight
			defer m.sursa.Close()
			if rapid.IntRange(0, 3).Draw(t, "starts applied") > 0 {
				m.settle()
			}
			t.Repeat(map[string]func(*rapid.T){
				"edit webhook":      m.editWebhook,
				"edit rotation":     m.editRotation,
				"change trigger":    m.changeTrigger,
				"add or remove":     m.addOrRemove,
				"meddle":            m.meddle,
				"inject fault":      m.injectFault,
				"trouble hand-over": m.troubleHandOver,
				"save plan":         func(*rapid.T) { _, _ = m.planAll() },
				"apply":             func(*rapid.T) { m.applyAll(false) },
				"apply late":        m.applyLate,
				"meddle in a pause": m.meddleInAPause,
				"kill apply":        m.killApply,
				"lose a rotation":   m.loseARotation,
				"back up, restore":  m.backUpOrRestore,
				"import a rotation": m.importRotation,
				"reuse a trigger":   m.reuseATrigger,
				"switch key":        m.switchKey,
				"move clock":        m.moveClock,
				"settle":            func(*rapid.T) { m.settle() },
			})
			m.settle()
		})
	})
}

func newMachine(t *rapid.T) *machine {
	options := sandbox.Options{
		Start:     time.Now().Add(time.Duration(rapid.IntRange(-3000, 3000).Draw(t, "Sursa's clock is ahead by ms")) * time.Millisecond),
		Lag:       acc.Pick(t, "lag, if reads lag", sandbox.ReplicaLag, 5*time.Second),
		RateLimit: acc.Pick(t, "requests a second", 0, 0, 0, 1, 5),
	}
	names := rapid.SliceOfN(rapid.SampledFrom(sandbox.VariationNames()), 0, 5).Draw(t, "variations")
	require.NoError(t, options.Enable(strings.Join(names, ",")))
	server := sandbox.New(options)
	if rapid.Bool().Draw(t, "the feed has an event") {
		server.Publish(sandbox.Event{Type: "question.asked"})
	}
	m := &machine{sursa: server, variations: options.Variations, lag: options.Lag, isRateLimited: options.RateLimit > 0, apiKey: server.APIKey()}
	m.core = newCore(t.Context(), t, m)
	for i := range 2 {
		base := fmt.Sprintf("%s/%d/", acc.HookURL, i)
		m.slots = append(m.slots, &slot{baseURL: base, everSaved: map[string]bool{}, adoptedWrongly: map[string]bool{}, config: slotConfig{
			hasWebhook: true, hasRotation: true,
			webhook: values{"url": text(base), "events": stringSet("card.published")}, rotation: values{},
		}})
	}
	return m
}

func stringSet(elements ...string) tftypes.Value {
	var set []tftypes.Value
	for _, element := range elements {
		set = append(set, text(element))
	}
	return tftypes.NewValue(tftypes.Set{ElementType: tftypes.String}, set)
}

// slotToEdit also drops the saved plan, which no longer fits.
func (m *machine) slotToEdit(t *rapid.T) *slot {
	m.hasPlan = false
	return m.slots[acc.Pick(t, "slot", 0, 1)]
}

// changeUnseen follows a change that state has missed. A server that reports no rotations hides it, as the API guide says.
func (m *machine) changeUnseen(s *slot) {
	if m.variations.OmitRotationFields {
		s.changedUnseen, s.previousIsUnknowable = true, true
	}
}

// heedWarnings changes a trigger where the plan says to: a lost secret may not be fetched after a change that Sursa hides.
func (m *machine) heedWarnings() {
	for _, s := range m.slots {
		if s.changedUnseen && slices.Contains(s.plan.warnings, "This plan finishes a rotation whose reply was lost") {
			m.giveNewTrigger(s)
			m.hasPlan = false
		}
	}
}

// needsOwnKey skips what would create webhooks in the other organisation, as anyone may.
func (m *machine) needsOwnKey(t *rapid.T) {
	if m.isForeign {
		t.Skip("the key is another organisation's")
	}
}

func (m *machine) editWebhook(t *rapid.T) {
	s := m.slotToEdit(t)
	s.config.webhook["description"] = text(acc.Pick(t, "description", "", "a", "b"))
	// The guard knows an orphan by its URL, events and payload. Changing them first is a documented limit.
	if live := m.liveWebhooks(s); len(live) > 0 && live[0].ID != s.state.webhook.values.text("id") {
		return
	}
	s.config.webhook["url"] = text(s.baseURL + acc.Pick(t, "path", "a", "b", "%61"))
	s.config.webhook["events"] = stringSet(acc.Pick(t, "event", "card.updated", "card.verified"), "card.published")
	if m.variations.ExpandPatterns && rapid.Bool().Draw(t, "a pattern") {
		s.config.webhook["events"] = stringSet("card.*")
	}
	s.config.webhook["payload"] = text(acc.Pick(t, "payload", "full", "thin", "Thin"))
}

func (m *machine) editRotation(t *rapid.T) {
	s := m.slotToEdit(t)
	config := s.config.rotation
	s.config.unknownAtPlan = acc.Pick(t, "unknown", "", "", "webhook_id", "triggers", "overlap_hours", "rotate_after", "age_recipients", "existing_secret_wo")
	name := acc.Pick(t, "argument", "triggers", "overlap_hours", "rotate_after", "age_recipients")
	if name == "triggers" {
		s.triggerIsNew = false
	}
	switch {
	case config[name].Type() != nil && rapid.Bool().Draw(t, "unset"):
		delete(config, name)
	case name == "triggers":
		config[name] = trigger(acc.Pick(t, name, "1", "2"))
	case name == "overlap_hours":
		config[name] = tftypes.NewValue(tftypes.Number, acc.Pick(t, name, 0, 1, 168))
	case name == "rotate_after":
		config[name] = text(acc.Pick(t, name, "10d", "240h", "90d"))
	default:
		config[name] = stringSet(acc.AgeRecipient)
	}
}

func trigger(value string) tftypes.Value {
	return tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, map[string]tftypes.Value{"n": text(value)})
}

func (m *machine) changeTrigger(t *rapid.T) { m.giveNewTrigger(m.slotToEdit(t)) }

func (m *machine) giveNewTrigger(s *slot) {
	m.triggers++
	s.config.rotation["triggers"] = trigger(fmt.Sprint("new ", m.triggers))
	s.triggerIsNew = true
}

func (m *machine) addOrRemove(t *rapid.T) {
	m.needsOwnKey(t)
	config := &m.slotToEdit(t).config
	exists := map[string]*bool{
		"webhook": &config.hasWebhook, "rotation": &config.hasRotation,
		"confirmation": &config.hasConfirmation, "revocation": &config.hasRevocation,
	}
	chosen := exists[acc.Pick(t, "resource", "revocation", "confirmation", "rotation", "webhook")]
	*chosen = !*chosen
}

func (m *machine) meddle(t *rapid.T) {
	s := m.slots[acc.Pick(t, "slot", 0, 1)]
	live := m.liveWebhooks(s)
	if len(live) == 0 {
		t.Skip("nothing to meddle with")
	}
	method, path, _ := strings.Cut(acc.Pick(t, "call", "POST /rotate-secret", "POST /revoke-previous-secret", "DELETE "), " ")
	m.meddleWith(t, s, method, live[0].ID+path)
}

func (m *machine) meddleWith(t *rapid.T, s *slot, method, path string) {
	m.sursa.Advance(acc.Pick(t, "after", 2*time.Second, 2*time.Minute))
	m.sursa.Admin(method, "/v1/webhooks/"+path, "")
	m.outwaitLag()
	m.changeUnseen(s)
	// A secret to adopt is taken on trust, so where Sursa hides this change, only a new plan has the right one.
	m.hasPlan = m.hasPlan && (s.plan.existingSecret == "" || !s.changedUnseen)
}

func omitRotateTimes(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if strings.HasSuffix(r.URL.Path, "/rotate-secret") {
		acc.OmitTimes(w, r, next)
	} else {
		next.ServeHTTP(w, r)
	}
}

var faults = map[string]sandbox.Fault{
	"lose reply": sandbox.LoseReply, "cut body": sandbox.CutBody, "omit secret": acc.OmitSecret, "omit times": omitRotateTimes,
	"401": sandbox.Status(401, ""), "429": sandbox.Status(429, "2"), "500": sandbox.Status(500, ""), "503": sandbox.Status(503, ""),
	"proxy 404": sandbox.ProxyPage(404), "proxy 200": sandbox.ProxyPage(200), "redirect": sandbox.Redirect("/"), "hang": sandbox.Hang,
}

func (m *machine) injectFault(t *rapid.T) {
	route := acc.Pick(t, "route", sandbox.RotateSecret, sandbox.CreateWebhook, sandbox.AnyRoute, sandbox.ReadWebhook,
		sandbox.UpdateWebhook, sandbox.RevokeSecret, sandbox.DeleteWebhook, sandbox.ListEvents)
	m.hasFaults = true
	m.sursa.Inject(route, acc.Pick(t, "times", 1, 3, 8), faults[acc.Pick(t, "fault", slices.Sorted(maps.Keys(faults))...)])
}

// applyLate has someone or the clock act between a plan that rotates and its apply.
func (m *machine) applyLate(t *rapid.T) {
	s := m.slotToEdit(t)
	m.giveNewTrigger(s)
	_, _ = m.planAll()
	if live := m.liveWebhooks(s); len(live) > 0 && rapid.Bool().Draw(t, "someone rotates") {
		m.meddleWith(t, s, "POST", live[0].ID+"/rotate-secret")
	} else {
		m.moveClock(t)
	}
	m.applyAll(false)
}

// meddleInAPause has someone rotate while a write waits out a rate limit.
func (m *machine) meddleInAPause(t *rapid.T) {
	m.settle()
	s := m.slotToEdit(t)
	if s.state.rotation.values == nil || m.variations.OmitRotationFields {
		return
	}
	id := s.state.webhook.values.text("id")
	m.giveNewTrigger(s)
	var afterMeddling []string
	m.sursa.Inject(acc.Pick(t, "write", sandbox.RotateSecret, sandbox.RevokeSecret), 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		m.sursa.Advance(2 * time.Second)
		m.sursa.Admin("POST", "/v1/webhooks/"+id+"/rotate-secret", "")
		afterMeddling = m.live(id).Secrets
		s.wasMeddledInApply = true
		sandbox.Status(429, "45")(w, r, next)
	})
	m.applyAll(false)
	s.wasMeddledInApply = false
	m.sursa.ClearFaults()
	if afterMeddling != nil {
		require.Equal(t, afterMeddling, m.live(id).Secrets, "a write that had waited went out as it was")
	}
}

// killApply loses everything since the last saved state, as SIGKILL does with a remote backend.
func (m *machine) killApply(*rapid.T) {
	m.applyAll(true)
	m.outwaitLag()
}

// loseARotation holds the provider to more than a warning: the next apply must fetch the secret.
func (m *machine) loseARotation(t *rapid.T) {
	m.settle()
	s := m.slotToEdit(t)
	if s.state.rotation.values == nil || s.config.hasRevocation || s.config.rotation["overlap_hours"].Equal(tftypes.NewValue(tftypes.Number, 0)) {
		return
	}
	// If the first lost reply was a 429, a replay without its time cannot be tied to a later request. The guide to failures says so.
	if m.variations.SecretOnlyRotation && m.isRateLimited {
		return
	}
	before := m.live(s.state.webhook.values.text("id"))
	m.giveNewTrigger(s)
	// After a kill, a replay without its time cannot be told from a superseded one.
	isKilled := rapid.Bool().Draw(t, "killed") && !m.variations.SecretOnlyRotation && !m.variations.OmitRotationFields
	if !isKilled {
		m.sursa.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.LoseReply)
	}
	m.applyAll(isKilled)
	if rapid.Bool().Draw(t, "the overlap changes meanwhile") {
		s.config.rotation["overlap_hours"] = tftypes.NewValue(tftypes.Number, 48)
	}
	m.sursa.Advance(acc.Pick(t, "pause", m.lag, 30*time.Minute))
	m.settle()
	require.Equal(t, []string{s.held(), before.Secrets[0]}, m.live(before.ID).Secrets, "the old secret keeps its overlap")
}

func (m *machine) backUpOrRestore(t *rapid.T) {
	m.needsOwnKey(t)
	s := m.slotToEdit(t)
	// A backup of another webhook would leave this one an orphan with other settings.
	if s.backup.webhook.values.text("id") != s.state.webhook.values.text("id") || rapid.Bool().Draw(t, "back up") {
		s.backup = s.state
		return
	}
	m.restore(s, s.backup)
}

func (m *machine) restore(s *slot, backup slotState) {
	s.state = backup
	s.previousIsUnknowable = s.previousIsUnknowable || s.rotatedOverAnother
	m.changeUnseen(s)
	m.outwaitLag()
}

// reuseATrigger goes back to the secret from before a trigger, after that trigger's own secret has been rotated away.
// The same secret and the same trigger give the same idempotency key.
func (m *machine) reuseATrigger(t *rapid.T) {
	m.settle()
	s := m.slotToEdit(t)
	if s.state.rotation.values == nil {
		return
	}
	backup := s.state
	m.giveNewTrigger(s)
	earlier := s.config.rotation["triggers"]
	m.settle()
	for range acc.Pick(t, "later rotations", 1, 2) {
		m.giveNewTrigger(s)
		m.settle()
	}
	if rapid.Bool().Draw(t, "by adopting it") {
		s.wrongSecret = m.secretIn(backup)
		s.adoptedWrongly[s.wrongSecret] = true
		m.importInto(s, true)
		require.Empty(t, m.applyAll(false))
	} else {
		m.restore(s, backup)
	}
	s.config.rotation["triggers"] = earlier
	require.Empty(t, m.applyAll(false))
	s.wrongSecret = ""
	require.Equal(t, m.live(s.state.webhook.values.text("id")).Secrets[0], m.secretIn(s.state))
}

func (m *machine) importRotation(t *rapid.T) {
	m.importInto(m.slotToEdit(t), rapid.Bool().Draw(t, "with the secret"))
}

func (m *machine) importInto(s *slot, withSecret bool) {
	m.outwaitLag()
	m.startPhase(m.apiKey)
	imported, err := m.importBy(rotationKind, s.state.webhook.values.text("id"))
	if err != nil {
		return
	}
	s.state.rotation = imported
	delete(s.config.rotation, "existing_secret_wo")
	if withSecret {
		s.config.rotation["existing_secret_wo"] = text(verify.NewSecret()) // each plan puts the real one here
	}
}

func (m *machine) switchKey(t *rapid.T) {
	m.hasOtherKeys = true
	m.apiKey, m.isForeign = m.sursa.AddAPIKey(), false
	wouldCreate := func(s *slot) bool {
		return s.state.webhook.values == nil || m.hasPlan && s.plan.refreshed.webhook.values == nil
	}
	if rapid.Bool().Draw(t, "of another organisation") && !slices.ContainsFunc(m.slots, wouldCreate) {
		other := m.sursa.AddOrganisation()
		if rapid.Bool().Draw(t, "whose feed has an event") {
			other.Publish(sandbox.Event{Type: "question.asked"})
		}
		m.apiKey, m.isForeign = other.APIKey(), true
	}
}

func (m *machine) moveClock(t *rapid.T) {
	m.sursa.Advance(acc.Pick(t, "span", 7*time.Hour, 25*time.Hour, 11*acc.Day, 101*acc.Day))
	if rapid.Bool().Draw(t, "an event occurs") {
		m.sursa.Publish(sandbox.Event{Type: "question.asked"})
	}
}
