package acceptance

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Quick and repeatable by default. The command line overrides these.
func init() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.steps": "20"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

const (
	webhookKind  = "sursa_webhook"
	rotationKind = "sursa_webhook_secret_rotation"
)

// slot is one webhook resource and its optional rotation: the configuration, the state and the saved plan.
type slot struct {
	baseURL                       string
	webhookConfig, rotationConfig values
	hasRotation                   bool
	slotState
	saved slotPlan
}

type slotState struct{ webhook, rotation instance }

type slotPlan struct {
	refreshed         slotState
	webhook, rotation values
	replacesRotation  bool
}

func (s *slot) rotationFor(webhookID tftypes.Value) values {
	if !s.hasRotation {
		return nil
	}
	config := maps.Clone(s.rotationConfig)
	config["webhook_id"] = webhookID
	return config
}

type machine struct {
	*core
	slots   []*slot
	hasPlan bool
}

func (m *machine) liveWebhooks(s *slot) []sandbox.Webhook {
	return slices.DeleteFunc(m.Webhooks(), func(w sandbox.Webhook) bool { return !strings.HasPrefix(w.URL, s.baseURL) })
}

func (m *machine) planAll() (isEmpty bool, err error) {
	m.startPhase()
	m.hasPlan, isEmpty = false, true
	for _, s := range m.slots {
		var plan slotPlan
		var webhookErr, rotationErr error
		plan.refreshed.webhook, webhookErr = m.refresh(webhookKind, s.webhook)
		plan.refreshed.rotation, rotationErr = m.refresh(rotationKind, s.rotation)
		if err := errors.Join(webhookErr, rotationErr); err != nil {
			return false, err
		}
		webhook, replace := m.plan(webhookKind, plan.refreshed.webhook, s.webhookConfig)
		require.False(m.t, replace, "no change replaces a webhook")
		rotation, replace := m.plan(rotationKind, plan.refreshed.rotation, s.rotationFor(webhook.values["id"]))
		plan.webhook, plan.rotation, plan.replacesRotation = webhook.values, rotation.values, replace
		isEmpty = isEmpty && isNoOp(plan.refreshed.webhook.values, plan.webhook) && isNoOp(plan.refreshed.rotation.values, plan.rotation)
		s.saved = plan
	}
	m.hasPlan = true
	return isEmpty, nil
}

// applyAll applies the saved plan, or else a new one, and returns each slot's error.
func (m *machine) applyAll() map[*slot]error {
	if !m.hasPlan {
		if _, err := m.planAll(); err != nil {
			return map[*slot]error{nil: err}
		}
	}
	m.hasPlan = false
	m.startPhase()
	failures := map[*slot]error{}
	for _, s := range m.slots {
		var err error
		s.slotState = s.saved.refreshed
		if s.saved.replacesRotation {
			s.rotation = instance{}
		}
		if s.webhook, err = m.apply(webhookKind, s.webhook, s.webhookConfig, s.saved.webhook); err == nil {
			s.rotation, err = m.apply(rotationKind, s.rotation, s.rotationFor(s.webhook.values["id"]), s.saved.rotation)
		}
		if err != nil {
			failures[s] = err
		}
	}
	return failures
}

func stringSet(elements ...string) tftypes.Value {
	var set []tftypes.Value
	for _, element := range elements {
		set = append(set, text(element))
	}
	return tftypes.NewValue(tftypes.Set{ElementType: tftypes.String}, set)
}

func pick[T any](t *rapid.T, label string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(t, label)
}

func (m *machine) editWebhook(t *rapid.T) {
	s := m.slots[pick(t, "slot", 0, 1)]
	m.hasPlan = false
	s.webhookConfig["description"] = text(pick(t, "description", "", "a", "b"))
	// The guard knows an orphan by its URL, events and payload. Changing them first is a documented limit.
	if live := m.liveWebhooks(s); len(live) > 0 && live[0].ID != s.webhook.values.text("id") {
		return
	}
	s.webhookConfig["url"] = text(s.baseURL + pick(t, "path", "a", "b", "%61"))
	s.webhookConfig["events"] = stringSet(pick(t, "event", "card.updated", "card.verified"), "card.published")
	s.webhookConfig["payload"] = text(pick(t, "payload", "full", "thin", "Thin"))
}

func (m *machine) editRotation(t *rapid.T) {
	s := m.slots[pick(t, "slot", 0, 1)]
	m.hasPlan = false
	switch name := pick(t, "argument", "triggers", "overlap_hours", "rotate_after", "age_recipients", "resource"); {
	case name == "resource":
		s.hasRotation = !s.hasRotation
	case s.rotationConfig[name].Type() != nil && rapid.Bool().Draw(t, "unset"):
		delete(s.rotationConfig, name)
	case name == "triggers":
		s.rotationConfig[name] = tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, map[string]tftypes.Value{"n": text(pick(t, name, "1", "2", "3"))})
	case name == "overlap_hours":
		s.rotationConfig[name] = tftypes.NewValue(tftypes.Number, pick(t, name, 0, 1, 168))
	case name == "rotate_after":
		s.rotationConfig[name] = text(pick(t, name, "10d", "240h", "90d"))
	default:
		s.rotationConfig[name] = stringSet(ageIdentity.Recipient().String())
	}
}

func (m *machine) meddle(t *rapid.T) {
	live := m.liveWebhooks(m.slots[pick(t, "slot", 0, 1)])
	if len(live) == 0 {
		t.Skip("nothing to meddle with")
	}
	method, path, _ := strings.Cut(pick(t, "call", "POST /rotate-secret", "POST /revoke-previous-secret", "DELETE "), " ")
	m.Advance(2 * time.Minute) // a person is never right behind an apply
	m.admin(method, "/"+live[0].ID+path, "")
}

func omitRotateTimes(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if r.Method == http.MethodPost {
		omitTimes(w, r, next)
	} else {
		next.ServeHTTP(w, r)
	}
}

var faults = map[string]sandbox.Fault{
	"lose reply": sandbox.LoseReply, "cut body": sandbox.CutBody, "omit secret": omitSecret, "omit times": omitRotateTimes,
	"401": sandbox.Status(401, ""), "429": sandbox.Status(429, "2"), "500": sandbox.Status(500, ""),
	"proxy 404": sandbox.ProxyPage(404), "proxy 200": sandbox.ProxyPage(200), "redirect": sandbox.Redirect("/"),
}

func (m *machine) injectFault(t *rapid.T) {
	route := pick(t, "route", sandbox.RotateSecret, sandbox.CreateWebhook, sandbox.AnyRoute, sandbox.ReadWebhook, sandbox.UpdateWebhook, sandbox.RevokeSecret)
	m.Inject(route, pick(t, "times", 1, 3, 8), faults[pick(t, "fault", slices.Sorted(maps.Keys(faults))...)])
}

// killApply lets an apply take effect and then forgets it, as SIGKILL would.
func (m *machine) killApply(*rapid.T) {
	var before []slotState
	for _, s := range m.slots {
		before = append(before, s.slotState)
	}
	m.applyAll()
	for i, s := range m.slots {
		s.slotState = before[i]
	}
}

var suggestedImport = regexp.MustCompile(`id = "(\w+)"`)

func (m *machine) settle() {
	m.ClearFaults()
	m.hasPlan = false
	failures := m.applyAll()
	for s, err := range failures {
		suggestion := suggestedImport.FindStringSubmatch(err.Error())
		require.NotNil(m.t, suggestion, "only the duplicate guard may stop a fault-free apply: %v", err)
		s.webhook = m.importWebhook(suggestion[1])
	}
	if len(failures) > 0 {
		require.Empty(m.t, m.applyAll())
	}
}

func (m *machine) requireSound(s *slot) {
	live := m.liveWebhooks(s)
	require.Len(m.t, live, 1)
	require.Equal(m.t, live[0].ID, s.webhook.values.text("id"))
	require.Equal(m.t, s.webhookConfig.text("description"), live[0].Description)
	require.Equal(m.t, sursa.CanonicalURL(s.webhookConfig.text("url")), sursa.CanonicalURL(live[0].URL))
	require.True(m.t, s.webhookConfig["events"].Equal(stringSet(live[0].Events...)))
	if s.hasRotation {
		require.Equal(m.t, s.rotation.values.text("previous_secret_expires_at") != "", len(live[0].Secrets) == 2, "state knows whether an overlap is open")
	}
	secret := s.webhook.values.text("secret")
	if encrypted := s.rotation.values.text("encrypted_secret"); encrypted != "" {
		secret = decrypt(m.t, encrypted)
	} else if s.hasRotation {
		secret = s.rotation.values.text("secret")
	} else if secret == "" {
		return // imported, rotated away, or created with a warning that the secret never arrived
	}
	require.Equal(m.t, live[0].Secrets[0], secret)
	require.True(m.t, m.verifiesAt(live[0].ID, secret))
}

func TestAnyHistoryConvergesInOneApply(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w, closeAll := openWorld(t, sandbox.Options{StringIDs: rapid.Bool().Draw(t, "string ids")})
		defer closeAll()
		m := &machine{core: newCore(t.Context(), w)}
		for i := range 2 {
			base := fmt.Sprintf("%s/%d/", hookURL, i)
			m.slots = append(m.slots, &slot{
				baseURL: base, hasRotation: true, rotationConfig: values{},
				webhookConfig: values{"url": text(base), "events": stringSet("card.published")},
			})
		}
		t.Repeat(map[string]func(*rapid.T){
			"edit webhook":  m.editWebhook,
			"edit rotation": m.editRotation,
			"meddle":        m.meddle,
			"inject fault":  m.injectFault,
			"kill apply":    m.killApply,
			"save plan":     func(*rapid.T) { _, _ = m.planAll() },
			"apply":         func(*rapid.T) { m.applyAll() },
			"move clock":    func(t *rapid.T) { m.Advance(pick(t, "span", 7*time.Hour, 11*day, 101*day)) },
		})

		m.settle()
		for _, s := range m.slots {
			m.requireSound(s)
		}
		isEmpty, err := m.planAll()
		require.NoError(t, err)
		require.True(t, isEmpty, "the next plan is empty")
	})
}
