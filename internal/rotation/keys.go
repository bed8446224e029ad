package rotation

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/google/uuid"
)

// keysToTry returns the idempotency keys to try in turn. The last one is new, so it cannot give a replay.
//
// Nothing that an apply writes survives a kill, so the first keys follow from what is saved
// already: the stored secret, plain or encrypted. The next apply then repeats the key, and fetches
// the lost secret instead of rotating again. Other triggers give other keys, and so a new secret.
func (state State) keysToTry(config Config, report Report, storedSecret, random string) []string {
	switch {
	// A replacement must never replay the secret that it is meant to get rid of. No failure
	// is recorded for such a request either, so the client may choose a new key each time.
	case !state.Describes(config):
		return []string{""}
	// Without times, nothing shows that a replay is still current. So only a recorded
	// attempt is repeated, and only while rotating again would cut receivers off.
	case !report.HasTimes && state.firstKeyMaySaveOverlap(config, report):
		return []string{state.Failed.Key, random}
	case !report.HasTimes:
		return []string{random}
	case state.mayRepeat(config):
		return []string{state.Failed.Key, deriveKey(state.Failed.Key, "next"), random}
	case storedSecret == "":
		return []string{random}
	}
	first := deriveKey(storedSecret, intent(config))
	return []string{first, deriveKey(first, "next"), random}
}

// deriveKey returns a UUID that tells nothing about the seed.
func deriveKey(seed, purpose string) string {
	return uuid.NewHash(hmac.New(sha256.New, []byte(seed)), uuid.Nil, []byte(purpose), 4).String()
}

// intent stands for the arguments whose change asks for a new secret.
func intent(config Config) string {
	return Fingerprint(fmt.Sprintf("%q %q %q", config.WebhookID.Value, config.Triggers.Value, config.Recipients.Value))
}

// Fingerprint lets state recognise a text without holding it.
func Fingerprint(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}
