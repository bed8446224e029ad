package verify

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"strconv"
	"strings"
	"sync"
)

const secretPrefix = "whsec_"

// Errors for secrets that cannot be used. They never quote the secret.
var (
	ErrNoSecrets         = errors.New("at least one secret is needed")
	ErrEmptySecret       = errors.New("the secret is empty")
	ErrUndecodableSecret = errors.New("the secret is not whsec_ followed by base64")
)

var toURLAlphabet = strings.NewReplacer("+", "-", "/", "_")

// TrimSecret drops the white space and the byte-order mark that come with a pasted or saved secret.
func TrimSecret(secret string) string { return strings.TrimSpace(strings.TrimPrefix(secret, "\ufeff")) }

// decodeSecret accepts both base64 alphabets, padded or not, because Sursa and
// the Standard Webhooks libraries spell the same key differently.
func decodeSecret(secret string) ([]byte, error) {
	encoded := strings.TrimRight(strings.TrimPrefix(TrimSecret(secret), secretPrefix), "=")
	if encoded == "" {
		return nil, ErrEmptySecret
	}
	raw, err := base64.RawURLEncoding.DecodeString(toURLAlphabet.Replace(encoded))
	// Two pasted secrets would decode as one, since the decoder skips line breaks and the prefix is base64 too.
	if err != nil || strings.ContainsAny(encoded, "\r\n") || strings.Contains(encoded, secretPrefix) {
		return nil, ErrUndecodableSecret
	}
	return raw, nil
}

// StandardSecret respells a secret as padded standard base64, the only spelling
// that all Standard Webhooks libraries read correctly.
func StandardSecret(secret string) (string, error) {
	raw, err := decodeSecret(secret)
	if err != nil {
		return "", err
	}
	return secretPrefix + base64.StdEncoding.EncodeToString(raw), nil
}

// NewSecret returns a random secret.
func NewSecret() string {
	raw := make([]byte, 32)
	rand.Read(raw)
	return issuedSpelling(raw)
}

// DerivedSecret returns a secret that follows from a seed, and tells nothing about it. It always has both
// a - and a _, so that a receiver which decodes those wrongly fails now, and not after some later rotation.
func DerivedSecret(seed string) string {
	derive := newKey([]byte(seed))
	for round := 0; ; round++ {
		raw := derive.sum(nil, "terraform-provider-sursa listen", strconv.Itoa(round))
		secret := issuedSpelling(raw[:])
		if encoded := strings.TrimPrefix(secret, secretPrefix); strings.Contains(encoded, "-") && strings.Contains(encoded, "_") {
			return secret
		}
	}
}

// IssuedSecret returns a secret as Sursa spells it, which is the key of X-KB-Signature.
// It insists on the prefix, since an API key or a stray word may be base64 too.
func IssuedSecret(secret string) (string, error) {
	secret = TrimSecret(secret)
	if !strings.HasPrefix(secret, secretPrefix) {
		return "", ErrUndecodableSecret
	}
	if _, err := decodeSecret(secret); err != nil {
		return "", err
	}
	return toURLAlphabet.Replace(strings.TrimRight(secret, "=")), nil
}

// minKeyBytes is well below the 24 that Standard Webhooks asks of a key.
const minKeyBytes = 16

// RealSecret is [IssuedSecret] for a secret that is said to be a webhook's. It also refuses a placeholder such as whsec_xxx.
func RealSecret(secret string) (string, error) {
	if raw, err := decodeSecret(secret); err == nil && len(raw) < minKeyBytes && strings.HasPrefix(TrimSecret(secret), secretPrefix) {
		return "", fmt.Errorf("the secret has a key of under %d bytes, so it is a placeholder or is cut short", minKeyBytes)
	}
	return IssuedSecret(secret)
}

func issuedSpelling(raw []byte) string {
	return secretPrefix + base64.RawURLEncoding.EncodeToString(raw)
}

// Keyring signs and verifies with a fixed list of secrets. It is safe for concurrent use.
type Keyring struct {
	standard []*key // the decoded bytes
	kb       []*key // the secrets' text, as given
	kbAny    []*key // kb, and Sursa's spelling of each secret that was respelled
}

// NewKeyring parses the secrets, ignoring white space around them.
func NewKeyring(secrets ...string) (*Keyring, error) {
	if len(secrets) == 0 {
		return nil, ErrNoSecrets
	}
	ring := &Keyring{}
	for i, secret := range secrets {
		raw, err := decodeSecret(secret)
		if err != nil {
			return nil, fmt.Errorf("secret %d of %d: %w", i+1, len(secrets), err)
		}
		given := TrimSecret(secret)
		ring.standard = append(ring.standard, newKey(raw))
		ring.kb = append(ring.kb, newKey([]byte(given)))
		ring.kbAny = append(ring.kbAny, ring.kb[i])
		if issued := issuedSpelling(raw); issued != given {
			ring.kbAny = append(ring.kbAny, newKey([]byte(issued)))
		}
	}
	return ring, nil
}

// EmptyKeyring signs with an empty key, as a receiver verifies whose secret is not set.
func EmptyKeyring() *Keyring {
	empty := []*key{newKey(nil)}
	return &Keyring{standard: empty, kb: empty, kbAny: empty}
}

type digest = [sha256.Size]byte

// key pools its HMAC states: setting one up costs more than hashing a typical event.
type key struct{ states sync.Pool }

type macState struct {
	mac     hash.Hash
	scratch []byte
}

func newKey(raw []byte) *key {
	return &key{states: sync.Pool{New: func() any { return &macState{mac: hmac.New(sha256.New, raw)} }}}
}

// sum returns the HMAC of the fields and the body, joined by dots.
func (k *key) sum(body []byte, fields ...string) digest {
	state := k.states.Get().(*macState)
	defer k.states.Put(state)

	state.scratch = state.scratch[:0]
	for _, field := range fields {
		state.scratch = append(append(state.scratch, field...), '.')
	}
	state.mac.Reset()
	state.mac.Write(state.scratch)
	state.mac.Write(body)
	state.scratch = state.mac.Sum(state.scratch[:0])
	return digest(state.scratch)
}
