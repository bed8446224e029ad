package secret_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// recipe is what the manual leads with: a long overlap, the store, a confirmation and a revocation.
func recipe(trigger, arguments string) string {
	return acc.AsAdvised("overlap_hours = 168\ntriggers = { n = "+trigger+" }") + acc.ToReceiver + acc.ConfirmationWith(arguments) +
		strings.Replace(acc.Revocation, acc.Consumer, acc.Confirmation, 1)
}

func TestAWriteThatTheStoreLosesRevokesNothingAndFailsEveryApply(t *testing.T) {
	w := acc.NewWorld(t)
	var held string
	var stopTraffic func()
	refuses := acc.Error("refuses the secret", "answered 401", "keeps signing until the overlap ends, at 20", "terraform state rm")
	w.Run([]resource.TestStep{
		{Config: recipe("1", ""), ConfigStateChecks: w.Then(func(acc.State) {
			held = w.Receiver.Held()
			assert.Equal(t, []string{held}, w.Webhook().Secrets)
			assert.Equal(t, 7, w.Receiver.Posts())
			assert.Empty(t, w.Warnings())
		}, acc.Saved(acc.Confirmation, "confirmed_at", knownvalue.NotNull()))},
		{
			PreConfig: func() {
				w.Store.LosesWrites.Store(true)
				stopTraffic = w.Traffic()
			},
			Config: recipe("2", ""), ExpectError: refuses,
		},
		{Config: recipe("2", ""), ExpectError: refuses, ConfigPlanChecks: acc.Plan(plancheck.ExpectResourceAction(acc.Consumer, plancheck.ResourceActionNoop))},
		{
			PreConfig: func() {
				stopTraffic()
				require.Equal(t, held, w.Webhook().Secrets[1])
				w.Store.LosesWrites.Store(false)
			},
			Taint: []string{acc.Consumer}, Config: recipe("2", ""),
			ConfigStateChecks: w.Then(func(acc.State) {
				assert.Equal(t, []string{w.Receiver.Held()}, w.Webhook().Secrets)
				assert.Equal(t, 2, w.Webhook().Rotations)
			}),
		},
	})
}

func TestOnlyAnApplyWithANewQuestionPosts(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.AsAdvised("overlap_hours = 168\ntriggers = { n = 1 }") + acc.ToReceiver).Apply()
	p.Advance(time.Minute)
	p.Requests()
	p.PlanIsEmpty()
	without := p.Requests()

	p.Config(recipe("1", "")).Do("plan")
	assert.Zero(t, p.Receiver.Posts())
	p.Apply()
	assert.Equal(t, 7, p.Receiver.Posts())
	p.Advance(time.Minute)
	p.Requests()
	p.PlanIsEmpty()
	assert.LessOrEqual(t, p.Requests()[sandbox.AnyRoute], without[sandbox.AnyRoute])

	assert.NotContains(t, p.Config(recipe("1", `timeout = "5m"`)).Apply(), "known after apply")
	p.Config(recipe("terraform_data.later.output", "") + later("a", "1")).Apply()
	assert.Zero(t, p.Receiver.Posts(), "for a new timeout, or a secret that turns out the same")

	p.Config(recipe("1", fmt.Sprintf("url = %q", p.ReceiverURL))).Apply()
	assert.Equal(t, 7, p.Receiver.Posts())
	p.Destroy()
	assert.Zero(t, p.Receiver.Posts())
}

func TestEachReceiverThatCannotBeConfirmedGetsItsOwnError(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.AsAdvised("overlap_hours = 168\ntriggers = { n = 1 }") + acc.ToReceiver).Apply()
	var posts atomic.Int64
	replicas := []http.Handler{p.Receiver, p.Receiver, acc.NewReceiver(p.Clock)}
	for want, handler := range map[string]http.HandlerFunc{
		"accepts anything":          func(http.ResponseWriter, *http.Request) {},
		"Only part of the receiver": func(w http.ResponseWriter, r *http.Request) { replicas[posts.Add(1)%3].ServeHTTP(w, r) },
		"does not take test events": http.NotFound,
		"could not be reached":      nil,
	} {
		server := httptest.NewServer(handler)
		if handler == nil {
			server.Close()
		}
		output := p.Config(recipe("1", fmt.Sprintf("url = %q", server.URL))).ApplyFails()
		server.Close()
		assert.Contains(t, output, want)
		assert.Contains(t, output, "until the overlap ends, at "+p.OverlapEnd("1001").Format(time.RFC3339))
		assert.NotContains(t, p.Read("terraform.tfstate"), "sursa_webhook_secret_confirmation")
	}
	assert.Len(t, p.Webhook().Secrets, 2)
}

func TestTheSandboxStandsInForAReceiverThatItDoesNotForwardTo(t *testing.T) {
	p := acc.NewProject(t)
	production := strings.Replace(recipe("1", `url = "https://inner.example.com/sursa"`), "hooks.example.com", "other.example.com", 1)
	p.Config(production).Apply()
	assert.Len(t, p.Webhook().Secrets, 1)

	p.Config(production + fmt.Sprintf("\nresource \"sursa_webhook_secret_confirmation\" \"wrong\" {\nwebhook_id = 1001\nsecret = %q\n}", verify.NewSecret()))
	assert.Contains(t, p.ApplyFails(), "refuses the secret")
	assert.Zero(t, p.Receiver.Posts())
}

func TestAConfirmationAsksTheHostThatTheSameApplyMovesTo(t *testing.T) {
	p := acc.NewProject(t, acc.Playing("lagging-reads"))
	p.Config(strings.Replace(acc.AsAdvised(""), "hooks.example.com", "old.example.com", 1) + acc.ToReceiver).Apply()
	p.Config(acc.AsAdvised("") + acc.ToReceiver + acc.ConfirmationWith("")).Apply()
	assert.Equal(t, 7, p.Receiver.Posts())
}

func TestBadArgumentsOfAConfirmationAreNamedBeforeAnythingIsSent(t *testing.T) {
	p := acc.NewProject(t)
	p.Register(acc.HookURL)
	const secret = `"whsec_t0kenAAAAAAAAAAAAAAAAAAAAAAA"`
	const plain = "secret = " + secret + "\n"
	cases := map[string]string{
		"":                              "No secret to confirm",
		`secret = "t0ken"`:              "is not whsec_ followed by base64",
		`secret = "whsec_t0kenA"`:       "is a placeholder",
		plain + "secret_wo_version = 1": "Unexpected secret_wo_version",
		plain + `url = "http://a.example.com/t0ken"`:                  "only for loopback",
		plain + `url = "a.example.com/t0ken"`:                         "with its scheme",
		plain + `url = "https://a.example.com:0/t0ken"`:               "Its port",
		plain + `url = "https://a.example.com/?k=` + p.APIKey() + `"`: "must never go to a receiver",
		plain + `timeout = "2"`:                                       "is not a duration",
	}
	if acc.WriteOnly.IsAvailable() {
		maps.Copy(cases, map[string]string{
			plain + "secret_wo_version = 1\nsecret_wo = " + secret:    "not both",
			"secret_wo = " + secret:                                   "Missing secret_wo_version",
			plain + `headers = { "Authorization: t0ken" = "" }`:       "header's name",
			plain + `headers = { Key = "t0ken\nX: y" }`:               "has a line break",
			plain + `headers = { webhook-signature = "t0ken" }`:       "part of the signature",
			plain + `headers = { Key = "Bearer ` + p.APIKey() + `" }`: "must never go to a receiver",
		})
	}
	for arguments, want := range cases {
		output := p.Config("resource \"sursa_webhook_secret_confirmation\" \"c\" {\nwebhook_id = 1001\n" + arguments + "\n}").ApplyFails()
		assert.Contains(t, output, want)
		acc.AssertAbsent(t, arguments, output, "t0ken", p.APIKey())
	}
	assert.Zero(t, p.Receiver.Posts())
}

func TestNothingShowsAWriteOnlySecretAHeaderOrAToken(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewBuiltProject(t)
	p.Register(acc.HookURL)
	secret := p.Webhook().Secrets[0]
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		if r.Header.Get("X-Gateway") == "header-t0ken" && p.Receiver.Held() == secret {
			p.Receiver.ServeHTTP(w, r)
			return
		}
		http.Error(w, r.RequestURI+" "+r.Header.Get("X-Gateway")+" "+strings.TrimPrefix(secret, "whsec_"), http.StatusForbidden)
	}))
	defer gateway.Close()
	p.Config(`
variable "secret" { ephemeral = true }
variable "header" { ephemeral = true }
variable "url" {}
resource "sursa_webhook_secret_confirmation" "c" {
  webhook_id        = 1001
  secret_wo         = var.secret
  secret_wo_version = 1
  url               = var.url
  headers           = { " x-gateway" = var.header, X-Unset = null }
  timeout           = "1ms"
}`)
	p.Setenv("TF_VAR_secret", secret+"\n")
	p.Setenv("TF_VAR_header", "header-t0ken\n")
	p.Setenv("TF_VAR_url", gateway.URL+"/hook?key=url-t0ken%3D")
	p.Setenv("TF_LOG", "TRACE")
	output := p.ApplyFails()
	assert.Contains(t, output, `answered 403`)
	p.Receiver.Hold(secret)
	output += p.Apply() + p.Do("show")
	acc.AssertAbsent(t, "the output and the log", output, secret, "header-t0ken", "url-t0ken")
	acc.AssertAbsent(t, "state", p.Read("terraform.tfstate"), secret, "header-t0ken")
}
