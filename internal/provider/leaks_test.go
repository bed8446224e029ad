package provider_test

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func unzip(t *testing.T, path string) string {
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	var all []byte
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		require.NoError(t, err)
		all = append(all, content...)
	}
	return string(all)
}

func TestTraceLogsAndDiagnosticsHoldNoCredential(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Setenv("TF_LOG", "TRACE")
	private := []string{p.APIKey()}
	var printed strings.Builder
	note := func(output string) {
		printed.WriteString(output)
		private = append(private, p.Webhook().Secrets...)
		p.ClearFaults()
		p.Advance(time.Minute) // so that the provider waits for no lagging read
	}
	echo := func(status int) sandbox.Fault {
		return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			secret := p.Webhook().Secrets[0]
			w.Header().Set("X-Request-Id", secret)
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"error":{"message":"echo %s %s %s"}}`, r.Header.Get("Authorization"), secret, strings.TrimPrefix(secret, "whsec_"))
		}
	}

	note(p.Config(acc.Triggered("1") + acc.ToReceiver).Apply())
	p.Inject(sandbox.RotateSecret, 1, echo(http.StatusServiceUnavailable))
	p.Inject(sandbox.RotateSecret, 1, echo(http.StatusForbidden))
	note(p.Config(acc.Triggered("2") + acc.ToReceiver + acc.Revocation).ApplyFails())
	p.Inject(sandbox.RotateSecret, 2, sandbox.EditReply(func(reply sandbox.Object) { reply["secret"] = []byte("[" + string(reply["secret"]) + "]") }))
	note(p.ApplyFails())
	p.Inject(sandbox.ReadWebhook, 1, sandbox.EditReply(func(reply sandbox.Object) { reply["created_at"] = []byte(`"` + p.Webhook().Secrets[0] + `"`) }))
	note(p.ApplyFails())
	note(p.Do("apply", "-auto-approve"))
	printed.WriteString(p.Destroy())

	assert.Contains(t, printed.String(), "echo Bearer [redacted] [redacted] [redacted]")
	assert.Contains(t, printed.String(), "/rotate-secret answered 200", "the provider's own logs are on")
	acc.AssertAbsent(t, "the output", printed.String(), private...)
}

func TestURLCredentialsStayOutOfDiagnosticsAndLogs(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Setenv("TF_LOG", "TRACE")
	const secretURL = "https://deploy:hunter2pw@hooks.example.com/services/p4tht0ken?token=t0ps3cret"
	at := func(url string) string { return strings.Replace(acc.WebhookWith(""), acc.HookURL, url, 1) }
	// Terraform prints arguments in the plan. With a saved plan, all that apply prints is ours.
	applyFails := func(config string) string {
		p.Config(config).Do("plan", "-out="+acc.SavedPlan)
		return p.Fails("apply", acc.SavedPlan)
	}
	refuses := func(message string) sandbox.Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusUnprocessableEntity)
			fmt.Fprintf(w, `{"error":{"field":"url","message":%q}}`, message)
		}
	}
	p.Inject(sandbox.CreateWebhook, 1, refuses("cannot reach "+secretURL+" with t0ps3cret"))
	p.Inject(sandbox.CreateWebhook, 1, refuses("p4tht0ken is not allowed"))
	printed := applyFails(at(secretURL))
	assert.Contains(t, printed, "cannot reach https://[redacted]@hooks.example.com/[redacted] with [redacted]")
	printed += applyFails(at("https://hooks.example.com/p4tht0ken"))

	printed += applyFails(strings.Replace(at(secretURL), "events =", "count = 2\nevents =", 1))
	printed += p.Config(at(strings.Replace(secretURL, "https", "http", 1))).Fails("validate")
	printed += p.Config(at("http://hooks.example.com/p4tht0ken")).Fails("validate")
	printed += p.Config("data \"sursa_webhook\" \"w\" {\nurl = \""+secretURL+"x\"\n}").Fails("plan", "-state=none.tfstate")
	printed += p.Config("data \"sursa_webhook\" \"w\" {\nid = \"" + secretURL + "\"\n}").Fails("validate")
	acc.AssertAbsent(t, "the output", printed, "hunter2pw", "t0ps3cret", "p4tht0ken")
}

func TestEncryptedSecretReachesTheReceiverAndNoFile(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewBuiltProject(t)
	p.Setenv("TF_LOG", "TRACE")
	p.Setenv("TF_VAR_age_recipient", " "+acc.AgeRecipient+"\n")
	p.Setenv("TF_VAR_age_identity", "# created: today\r\n  "+acc.AgeIdentity.String()+"\r\n")
	p.Config(acc.Example(t, "stores/aws-write-only/main.tf"))

	private := []string{acc.AgeIdentity.String()}
	for range 2 {
		printed := p.Do("plan", "-out="+acc.SavedPlan) + p.Apply(acc.SavedPlan)
		secrets := p.Webhook().Secrets
		require.Equal(t, secrets, []string{p.Receiver.Held()})
		private = append(private, secrets...)
		acc.AssertAbsent(t, "the output", printed, private...)
		acc.AssertAbsent(t, "the plan", unzip(t, filepath.Join(p.CLI.Dir, acc.SavedPlan)), private...)
		acc.AssertAbsent(t, "the state", p.Read("terraform.tfstate"), private...)
		p.Advance(91 * acc.Day)
	}
	acc.AssertAbsent(t, "the backup", p.Read("terraform.tfstate.backup"), private...)
	assert.Equal(t, 2, p.Webhook().Rotations)

	other, err := age.GenerateX25519Identity()
	require.NoError(t, err)
	p.Setenv("TF_VAR_age_identity", other.String())
	printed := p.Fails("plan", "-refresh=false")
	assert.Contains(t, printed, "belongs to none of the age_recipients")
	acc.AssertAbsent(t, "the output", printed, other.String())
}

func TestEveryWayOfAskingForLogsGetsThem(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Config(acc.WebhookWith("")).Apply()
	quiet := p.CLI.Env
	for _, variable := range []string{"TF_LOG=debug", "TF_LOG=JSON", "TF_LOG_PROVIDER=DEBUG"} {
		p.CLI.Env = slices.Concat(quiet, []string{variable})
		assert.Contains(t, p.Do("plan"), "GET /v1/webhooks/1001 answered 200", variable)
	}
}
