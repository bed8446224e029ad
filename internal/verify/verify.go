// Package verify signs and verifies Sursa deliveries.
//
// A delivery carries two HMAC-SHA256 signature headers, and either is enough:
//
//	webhook-signature  v1,<base64> ...        over <id>.<timestamp>.<body>, keyed with the decoded secret
//	X-KB-Signature     t=<time>,v1=<hex>,...  over <timestamp>.<body>, keyed with the secret's text
//
// Each holds one signature per valid secret, so a receiver needs only one of them.
// Build a [Keyring] and call [Keyring.Verify], or wrap a handler in [Handler].
package verify

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Header names, in net/http's canonical form.
const (
	headerID          = "Webhook-Id"
	headerTimestamp   = "Webhook-Timestamp"
	headerSignature   = "Webhook-Signature"
	headerKBSignature = "X-Kb-Signature"
)

const toleranceSeconds = 300

// Reasons why a delivery is refused. They are constant, so none can hold the expected signature.
var (
	ErrUnsigned  = errors.New("the request has no signature headers")
	ErrTimestamp = errors.New("the timestamp is malformed or more than 5 minutes from the time of arrival")
	ErrMismatch  = errors.New("no signature matches")
)

// Verify returns nil if any signature in either format was made over body with any of the secrets.
func (r *Keyring) Verify(header http.Header, body []byte, now time.Time) error {
	standardErr := r.verifyStandard(header, body, now)
	if standardErr == nil {
		return nil
	}
	if err := r.verifyKB(header, body, now); !errors.Is(err, ErrUnsigned) {
		return err
	}
	return standardErr
}

func (r *Keyring) verifyStandard(header http.Header, body []byte, now time.Time) error {
	id := lookup(header, headerID)
	timestamp := lookup(header, headerTimestamp)
	signatures := lookup(header, headerSignature)
	if id == "" || signatures == "" {
		return ErrUnsigned
	}
	if !isRecent(timestamp, now) {
		return ErrTimestamp
	}
	for _, key := range r.standard {
		sum := key.sum(body, id, timestamp)
		var want [(sha256.Size + 2) / 3 * 4]byte
		base64.StdEncoding.Encode(want[:], sum[:])
		if hasEntry(signatures, " ", "v1,", want[:]) {
			return nil
		}
	}
	return ErrMismatch
}

func (r *Keyring) verifyKB(header http.Header, body []byte, now time.Time) error {
	entries := lookup(header, headerKBSignature)
	if entries == "" {
		return ErrUnsigned
	}
	timestamp := kbTimestamp(entries)
	if !isRecent(timestamp, now) {
		return ErrTimestamp
	}
	for _, key := range r.kbAny {
		sum := key.sum(body, timestamp)
		var want [2 * sha256.Size]byte
		hex.Encode(want[:], sum[:])
		if hasEntry(entries, ",", "v1=", want[:]) {
			return nil
		}
	}
	return ErrMismatch
}

func kbTimestamp(entries string) string {
	for entry := range strings.SplitSeq(entries, ",") {
		if value, ok := strings.CutPrefix(strings.TrimSpace(entry), "t="); ok {
			return value
		}
	}
	return ""
}

// hasEntry is the only place where signatures are compared.
func hasEntry(entries, separator, version string, want []byte) bool {
	for entry := range strings.SplitSeq(entries, separator) {
		got, ok := strings.CutPrefix(strings.TrimSpace(entry), version)
		if ok && subtle.ConstantTimeCompare([]byte(got), want) == 1 {
			return true
		}
	}
	return false
}

// isRecent compares whole seconds, since a time.Duration would overflow on absurd timestamps.
func isRecent(timestamp string, now time.Time) bool {
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	return err == nil && seconds >= now.Unix()-toleranceSeconds && seconds <= now.Unix()+toleranceSeconds
}

// lookup also finds names in maps that net/http did not build.
func lookup(header http.Header, name string) string {
	values, ok := header[name]
	if !ok {
		for other, otherValues := range header {
			if strings.EqualFold(other, name) {
				values = otherValues
				break
			}
		}
	}
	return strings.TrimSpace(strings.Join(values, " "))
}
