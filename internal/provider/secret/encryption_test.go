package secret_test

import (
	"strings"
	"testing"

	ageplugin "filippo.io/age/plugin"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
)

func TestRecipientsAreCheckedBeforeRotatingAndAChangeRotates(t *testing.T) {
	w := acc.NewWorld(t)
	key := acc.AgeRecipient
	steps := []resource.TestStep{{Config: acc.RotationWith("")}}
	for recipients, want := range map[string]string{
		`["` + key[:len(key)-1] + `"]`:                                  "check it for a typo",
		`["` + acc.AgeIdentity.String() + `"]`:                          "is a private key",
		`["` + ageplugin.EncodeRecipient("yubikey", []byte("k")) + `"]`: `a valid key of the kind "yubikey"`,
		`["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 me"]`:                       "is an SSH key",
		`[]`:                            "at least 1",
		`[terraform_data.later.output]`: "not an age public key",
	} {
		steps = append(steps, resource.TestStep{Config: acc.RotationWith("age_recipients = "+recipients) + later("a", "x"), ExpectError: acc.Error(want)})
	}
	isEncrypted := w.Then(func(s acc.State) {
		require.Equal(t, 2, w.Webhook().Rotations, "neither a bad key nor respelling one rotates")
		assert.Equal(t, w.Webhook().Secrets[0], acc.Decrypt(t, s.Text(acc.Rotation, "encrypted_secret")))
		acc.AssertAbsent(t, "the state", s.All(), w.Webhook().Secrets...)
	})
	w.Run(append(steps,
		resource.TestStep{Config: acc.RotationWith(`age_recipients = ["` + key + `"]`), ConfigStateChecks: isEncrypted},
		resource.TestStep{Config: acc.RotationWith(`age_recipients = ["` + strings.ToUpper(key) + `\n"]`), ConfigStateChecks: isEncrypted},
	))
}

func TestAPrivateKeyAmongTheRecipientsIsNotPrinted(t *testing.T) {
	p := acc.NewProject(t)
	output := p.Config(acc.RotationWith(`age_recipients = ["` + acc.AgeIdentity.String() + `"]`)).Fails("plan")
	acc.AssertAbsent(t, "the output", output, acc.AgeIdentity.String(), strings.ToLower(acc.AgeIdentity.String()))
}

func TestTheEphemeralSecretOpensOnlyWithItsKey(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewProject(t)
	p.Setenv("TF_VAR_age_recipient", acc.AgeRecipient)
	p.Setenv("TF_VAR_age_identity", acc.AgeIdentity.String())
	example := acc.Example(t, "stores/aws-write-only/main.tf")
	p.Config(example).Apply()
	assert.Equal(t, p.Webhook().Secrets[0], p.Receiver.Held())

	assert.Contains(t, p.Config(strings.Replace(example, "search.encrypted_secret", "search.rotated_at", 1)).Fails("plan"), "not a whole ASCII-armoured age file")
	p.Setenv("TF_VAR_age_identity", "AGE-SECRET-KEY-hunter2")
	assert.Contains(t, p.Config(example).Fails("plan"), "not an age private key")
}

func TestAnImportedRotationOpensToNoSecretButOneWithoutRecipientsIsAnError(t *testing.T) {
	acc.Needs(t, acc.WriteOnly)
	p := acc.NewProject(t)
	id := p.Register(acc.HookURL)
	opened := func(identity string) string {
		return `
ephemeral "sursa_webhook_secret" "s" {
  encrypted_secret = sursa_webhook_secret_rotation.r.encrypted_secret
  age_identity     = "` + identity + `"
}`
	}
	encrypted := acc.AsAdvised(`age_recipients = ["` + acc.AgeRecipient + `"]`)
	p.Config(encrypted+opened(acc.AgeIdentity.String())).Do("import", acc.Webhook, id)
	p.Do("import", acc.Rotation, id)
	for _, mistake := range []string{"", "key.txt"} {
		assert.Contains(t, p.Config(encrypted+opened(mistake)).ApplyFails(), "is not an age private key")
	}
	assert.Contains(t, p.Config(acc.AsAdvised("")+opened(acc.AgeIdentity.String())).ApplyFails(), "encrypted_secret")
}
