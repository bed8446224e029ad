package acceptance

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"filippo.io/age"
	"filippo.io/age/armor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

var ageIdentity, _ = age.GenerateX25519Identity()

func decrypt(t require.TestingT, encrypted string) string {
	plain, err := age.Decrypt(armor.NewReader(strings.NewReader(encrypted)), ageIdentity)
	require.NoError(t, err)
	secret, err := io.ReadAll(plain)
	require.NoError(t, err)
	return string(secret)
}

// assertAbsent also looks for the secrets without their prefix.
func assertAbsent(t *testing.T, where, text string, secrets ...string) {
	t.Helper()
	require.NotEmpty(t, text, where)
	for _, secret := range secrets {
		before, _, found := strings.Cut(text, strings.TrimPrefix(secret, "whsec_"))
		assert.False(t, found, "%s has %s after: %s", where, secret, before[max(0, len(before)-300):])
	}
}

func (p *project) unzip(name string) string {
	archive, err := zip.OpenReader(filepath.Join(p.cli.Dir, name))
	require.NoError(p.t, err)
	defer archive.Close()
	var all []byte
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		require.NoError(p.t, err)
		all = append(all, content...)
	}
	return string(all)
}

func TestTraceLogsAndDiagnosticsHoldNoCredential(t *testing.T) {
	p := newBuiltProject(t)
	p.setenv("TF_LOG", "TRACE")
	private := []string{p.APIKey()}
	var printed strings.Builder
	note := func(output string) {
		printed.WriteString(output)
		private = append(private, p.webhook().Secrets...)
	}
	echo := func(status int) sandbox.Fault {
		return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			secret := p.webhook().Secrets[0]
			w.Header().Set("X-Request-Id", secret)
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"error":{"message":"echo %s %s %s"}}`, r.Header.Get("Authorization"), secret, strings.TrimPrefix(secret, "whsec_"))
		}
	}

	note(p.config(triggered("1") + toReceiver).apply())
	p.Inject(sandbox.RotateSecret, 1, echo(http.StatusServiceUnavailable))
	p.Inject(sandbox.RotateSecret, 1, echo(http.StatusUnprocessableEntity))
	note(p.config(triggered("2") + toReceiver + revocation).applyFails())
	p.Inject(sandbox.RotateSecret, 2, sandbox.EditReply(func(reply sandbox.Object) { reply["secret"] = []byte("[" + string(reply["secret"]) + "]") }))
	note(p.applyFails())
	p.Inject(sandbox.ReadWebhook, 1, sandbox.EditReply(func(reply sandbox.Object) { reply["created_at"] = []byte(`"` + p.webhook().Secrets[0] + `"`) }))
	note(p.applyFails())
	note(p.apply())
	printed.WriteString(p.destroy())

	assert.Contains(t, printed.String(), "echo Bearer [redacted] [redacted] [redacted]")
	assert.Contains(t, printed.String(), "/rotate-secret answered 200", "the provider's own logs are on")
	assertAbsent(t, "the output", printed.String(), private...)
}

func TestURLCredentialsStayOutOfDiagnosticsAndLogs(t *testing.T) {
	p := newBuiltProject(t)
	p.setenv("TF_LOG", "TRACE")
	const secretURL = "https://deploy:hunter2pw@hooks.example.com/services/p4tht0ken?token=t0ps3cret"
	// Terraform prints arguments in the plan. With a saved plan, all that apply prints is ours.
	applyFails := func(webhookURL string) string {
		p.config(strings.Replace(webhookWith(""), hookURL, webhookURL, 1)).run("plan", "-out="+savedPlan)
		return p.fails("apply", savedPlan)
	}
	p.Inject(sandbox.CreateWebhook, 1, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		fmt.Fprintf(w, `{"error":{"field":"url","message":"cannot reach %s with t0ps3cret"}}`, secretURL)
	})
	printed := applyFails(secretURL)
	assert.Contains(t, printed, "cannot reach https://[redacted]@hooks.example.com[redacted]?[redacted]")

	p.register(secretURL)
	printed += applyFails(secretURL)
	printed += p.config(strings.Replace(webhookWith(""), hookURL, strings.Replace(secretURL, "https", "http", 1), 1)).fails("validate")
	printed += p.config("data \"sursa_webhook\" \"w\" {\nurl = \"" + secretURL + "x\"\n}").fails("plan")
	assertAbsent(t, "the output", printed, "hunter2pw", "t0ps3cret", "p4tht0ken")
}

func TestEncryptedSecretReachesTheReceiverAndNoFile(t *testing.T) {
	needs(t, ephemerals)
	p := newBuiltProject(t)
	p.setenv("TF_LOG", "TRACE")
	p.setenv("TF_VAR_age_recipient", " "+ageIdentity.Recipient().String()+"\n")
	p.setenv("TF_VAR_age_identity", "# created: today\r\n  "+ageIdentity.String()+"\r\n")
	p.config(example(t, "ephemeral-resources/sursa_webhook_secret/ephemeral-resource.tf"))

	private := []string{ageIdentity.String()}
	for range 2 {
		printed := p.run("plan", "-out="+savedPlan) + p.apply(savedPlan)
		secrets := p.webhook().Secrets
		require.Equal(t, secrets[0], p.receiver.held())
		private = append(private, secrets...)
		assertAbsent(t, "the output", printed, private...)
		assertAbsent(t, "the plan", p.unzip(savedPlan), private...)
		assertAbsent(t, "the state", p.read("terraform.tfstate"), private...)
		p.Advance(91 * day)
	}
	assertAbsent(t, "the backup", p.read("terraform.tfstate.backup"), private...)
	assert.Equal(t, 2, p.webhook().Rotations)

	other, err := age.GenerateX25519Identity()
	require.NoError(t, err)
	p.setenv("TF_VAR_age_identity", other.String())
	printed := p.fails("plan", "-refresh=false")
	assert.Contains(t, printed, "belongs to none of the age_recipients")
	assertAbsent(t, "the output", printed, other.String())
}

func TestRecipientsAreCheckedBeforeRotatingAndAChangeRotates(t *testing.T) {
	p := newProject(t)
	key := ageIdentity.Recipient().String()
	p.config(rotationWith("")).apply()
	for recipients, want := range map[string]string{
		`["` + key[:len(key)-1] + `"]`:     "check it for a typo",
		`["` + ageIdentity.String() + `"]`: "is a private key",
		`[]`:                               "at least 1",
		`[terraform_data.typo.output]`:     "not an age public key",
	} {
		output := p.config(rotationWith("age_recipients = "+recipients) + "\n" + `resource "terraform_data" "typo" { input = "x" }`).applyFails()
		assert.Contains(t, output, want)
		assert.NotContains(t, output, ageIdentity.String())
	}
	require.Equal(t, 1, p.webhook().Rotations)

	p.config(rotationWith(`age_recipients = ["` + key + `"]`)).apply()
	p.config(rotationWith(`age_recipients = ["` + strings.ToUpper(key) + `\n"]`)).apply()
	require.Equal(t, 2, p.webhook().Rotations, "respelling a key is no change")
	assert.Equal(t, p.webhook().Secrets[0], decrypt(t, p.state(rotationAddress).text("encrypted_secret")))
	assertAbsent(t, "the state", p.read("terraform.tfstate"), p.webhook().Secrets...)
}
