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
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/argument"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/lists"
)

// recipientKeys returns the known recipients in one spelling and order, so that respelling one does not rotate.
func recipientKeys(recipients types.Set) []string {
	keys := lists.Map(argument.KnownStrings(recipients.Elements()), argument.Keyword)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// newEnvelope does the part of an encryption that can fail, and returns the rest. Without keys it returns nil.
func newEnvelope(keys []string) (seal func(secret string) string, err error) {
	if len(keys) == 0 {
		return nil, nil
	}
	var recipients []age.Recipient
	for _, key := range keys {
		parsed, err := age.ParseRecipients(strings.NewReader(key))
		switch {
		case strings.Contains(key, "age-secret-key-"):
			return nil, errors.New("one of the recipients is a private key: give its public key, from age-keygen -y")
		case err != nil && strings.HasPrefix(key, "age1"):
			return nil, fmt.Errorf("%.80q is not a valid age public key: check it for a typo", key)
		case err != nil:
			return nil, errors.New("one of the recipients is not an age public key, which starts with age1")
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

// openEnvelope's errors never quote the identity.
func openEnvelope(sealed, identityFile string) (string, error) {
	identities, err := age.ParseIdentities(trimLines(strings.ToUpper(identityFile)))
	if err != nil {
		return "", errors.New("the age_identity is not an age private key: give the AGE-SECRET-KEY-1… line, or the whole file from age-keygen")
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
	lines := lists.Map(strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n"), strings.TrimSpace)
	return strings.NewReader(strings.Join(lines, "\n"))
}

type recipientsValidator struct{ argument.Undescribed }

// ValidateSet points at no attribute, because Terraform would print its line, and that may hold a private key.
func (recipientsValidator) ValidateSet(_ context.Context, req validator.SetRequest, resp *validator.SetResponse) {
	if _, err := newEnvelope(recipientKeys(req.ConfigValue)); err != nil {
		resp.Diagnostics.AddError("Invalid age_recipients", diagnostic.Sentence(err.Error()))
	}
}
