package acctest

import (
	"io"
	"os"
	"strings"
	"testing"

	"filippo.io/age"
	"filippo.io/age/armor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// The usual webhook's URL, and the addresses of the usual resources.
const (
	HookURL      = "https://hooks.example.com/sursa"
	Webhook      = "sursa_webhook.w"
	Rotation     = "sursa_webhook_secret_rotation.r"
	Confirmation = "sursa_webhook_secret_confirmation.c"
	Consumer     = "aws_secretsmanager_secret_version.receiver"
)

// WebhookWith is the usual webhook, with more arguments.
func WebhookWith(arguments string) string {
	return `
resource "sursa_webhook" "w" {
  url    = "` + HookURL + `"
  events = ["card.published"]
  ` + arguments + `
}`
}

// RotationWith is the usual webhook and a rotation, with more arguments.
func RotationWith(arguments string) string {
	return WebhookWith("") + `
resource "sursa_webhook_secret_rotation" "r" {
  webhook_id = sursa_webhook.w.id
  ` + arguments + `
}`
}

// AsAdvised is [RotationWith] for a webhook that stores no secret of its own, so that plans have nothing to warn of.
func AsAdvised(arguments string) string {
	return strings.Replace(RotationWith(arguments), WebhookWith(""), WebhookWith("store_secret = false"), 1)
}

// Triggered is the usual webhook and a rotation with one trigger.
func Triggered(value string) string { return RotationWith(`triggers = { n = "` + value + `" }`) }

// ToReceiver hands the rotation's secret to the receiver.
const ToReceiver = `
resource "aws_secretsmanager_secret_version" "receiver" {
  secret_id     = "receiver"
  secret_string = sursa_webhook_secret_rotation.r.secret
}`

// Revocation ends the overlap once the receiver has the secret.
const Revocation = `
resource "sursa_webhook_secret_revocation" "r" {
  webhook_id = sursa_webhook.w.id
  rotated_at = sursa_webhook_secret_rotation.r.rotated_at
  depends_on = [aws_secretsmanager_secret_version.receiver]
}`

// ConfirmationWith asks the receiver once the store is written, with more arguments.
func ConfirmationWith(arguments string) string {
	return `
resource "sursa_webhook_secret_confirmation" "c" {
  webhook_id = sursa_webhook.w.id
  secret     = sursa_webhook_secret_rotation.r.secret
  depends_on = [aws_secretsmanager_secret_version.receiver]
  ` + arguments + `
}`
}

// ImportBlock imports to an address by the given argument.
func ImportBlock(address, argument string) string {
	return "\nimport {\n  to = " + address + "\n  " + argument + "\n}\n"
}

// Example returns a file below examples/.
func Example(t *testing.T, name string) string {
	content, err := os.ReadFile(driver.InRepository("examples/" + name))
	require.NoError(t, err)
	return string(content)
}

// AgeIdentity is the private key of [AgeRecipient].
var AgeIdentity, _ = age.GenerateX25519Identity()

// AgeRecipient is a public key for age_recipients.
var AgeRecipient = AgeIdentity.Recipient().String()

// Decrypt opens an encrypted_secret.
func Decrypt(t require.TestingT, encrypted string) string {
	plain, err := age.Decrypt(armor.NewReader(strings.NewReader(encrypted)), AgeIdentity)
	require.NoError(t, err)
	secret, err := io.ReadAll(plain)
	require.NoError(t, err)
	return string(secret)
}

// OmitSecret takes the secret out of a reply.
var OmitSecret = sandbox.EditReply(func(reply sandbox.Object) { delete(reply, "secret") })

// OmitTimes takes the rotation's times out of a reply.
var OmitTimes = sandbox.EditReply(func(reply sandbox.Object) {
	delete(reply, "secret_rotated_at")
	delete(reply, "previous_secret_expires_at")
})

// AssertAbsent also looks for the secrets without their prefix.
func AssertAbsent(t *testing.T, where, text string, secrets ...string) {
	t.Helper()
	require.NotEmpty(t, text, where)
	for _, secret := range secrets {
		before, _, found := strings.Cut(text, strings.TrimPrefix(secret, "whsec_"))
		assert.False(t, found, "%s has %s after: %s", where, secret, before[max(0, len(before)-300):])
	}
}
