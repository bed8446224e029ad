package secret

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"filippo.io/age"
	"filippo.io/age/armor"
	"filippo.io/age/plugin"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
)

// recipientKeys returns the known recipients in one spelling and order, so that respelling one does not rotate.
func recipientKeys(recipients types.Set) []string {
	keys := attribute.Map(argument.KnownStrings(recipients.Elements()), argument.Keyword)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// sealer encrypts one secret, and cannot fail.
type sealer func(secret string) string

// newSealer does the part of an encryption that can fail. Without keys it returns nil.
func newSealer(keys []string) (sealer, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	var recipients []age.Recipient
	for _, key := range keys {
		parsed, err := parseRecipients(key)
		if err != nil {
			return nil, err
		}
		recipients = append(recipients, parsed...)
	}
	var sealed strings.Builder
	armoured := armor.NewWriter(&sealed)
	plain, err := age.Encrypt(armoured, recipients...)
	if err != nil {
		return nil, fmt.Errorf("age cannot encrypt to these recipients: %w", err)
	}
	return func(secret string) string {
		// These write only to memory.
		_, _ = io.WriteString(plain, secret)
		_ = plain.Close()
		_ = armoured.Close()
		return sealed.String()
	}, nil
}

func parseRecipients(key string) ([]age.Recipient, error) {
	const usableKinds = "use a key from age-keygen, which starts with age1 or age1pq1"
	if strings.Contains(key, "age-secret-key-") || strings.Contains(key, "age-plugin-") {
		return nil, errors.New("one of the recipients is a private key: give its public key, from age-keygen -y")
	}
	parsed, err := age.ParseRecipients(strings.NewReader(key))
	if err == nil {
		return parsed, nil
	}
	if kind, _, err := plugin.ParseRecipient(key); err == nil && kind != "pq" {
		return nil, fmt.Errorf("one of the recipients is a valid key of the kind %q, which this provider cannot use: %s", kind, usableKinds)
	}
	if strings.HasPrefix(key, "ssh-") {
		return nil, errors.New("one of the recipients is an SSH key, a kind which this provider cannot use: " + usableKinds)
	}
	if strings.HasPrefix(key, "age1") {
		return nil, fmt.Errorf("%.80q is not a valid age public key: check it for a typo", key)
	}
	return nil, errors.New("one of the recipients is not an age public key, which starts with age1")
}

// ageIdentities never quotes the text in its error.
var ageIdentities argument.Parser[[]age.Identity] = func(text string) ([]age.Identity, error) {
	identities, err := age.ParseIdentities(trimLines(strings.ToUpper(text)))
	if err != nil {
		return nil, errors.New("the age_identity is not an age private key: give the AGE-SECRET-KEY-1… line, or the text of the file from age-keygen, not its name")
	}
	return identities, nil
}

func unseal(sealed, identityFile string) (string, error) {
	identities, err := ageIdentities(identityFile)
	if err != nil {
		return "", err
	}
	plain, err := age.Decrypt(armor.NewReader(trimLines(sealed)), identities...)
	if _, wrongKey := errors.AsType[*age.NoIdentityMatchError](err); wrongKey {
		return "", errors.New("the age_identity belongs to none of the age_recipients that the secret was encrypted to")
	}
	var secret []byte
	if err == nil {
		secret, err = io.ReadAll(plain)
	}
	if err != nil {
		return "", errors.New("the encrypted_secret is not a whole ASCII-armoured age file")
	}
	return string(secret), nil
}

// trimLines undoes the indentation and the line ends that pasting adds.
func trimLines(text string) io.Reader {
	lines := attribute.Map(strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n"), strings.TrimSpace)
	return strings.NewReader(strings.Join(lines, "\n"))
}

type recipientsValidator struct{}

func (recipientsValidator) Description(context.Context) string {
	return "each element must hold age or SSH public keys"
}

func (v recipientsValidator) MarkdownDescription(ctx context.Context) string {
	return v.Description(ctx)
}

// ValidateSet points at no attribute, because Terraform would print its line, and that may hold a private key.
func (recipientsValidator) ValidateSet(_ context.Context, req validator.SetRequest, resp *validator.SetResponse) {
	if _, err := newSealer(recipientKeys(req.ConfigValue)); err != nil {
		resp.Diagnostics.AddError("Invalid age_recipients", diagnostic.Sentence(err.Error()))
	}
}
