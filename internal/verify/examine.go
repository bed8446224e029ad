package verify

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// SignatureHeaders names the two formats.
var SignatureHeaders = [...]string{"webhook-signature", "X-KB-Signature"}

// Match is a signature that was made over a body with one of the secrets.
type Match struct {
	Header   string
	Secret   int // counts from 1
	SignedAt time.Time
}

// Examine is [Keyring.Verify] for a person. It returns the matches of any age, and says why a request fails.
func (r *Keyring) Examine(request SavedRequest, now time.Time) ([]Match, error) {
	matches := r.matches(request.Header, request.Body)
	if r.Verify(request.Header, request.Body, now) == nil {
		return matches, nil
	}
	if len(matches) > 0 {
		return matches, fmt.Errorf("%w: it is off by %s", ErrTimestamp, now.Sub(matches[0].SignedAt).Abs().Round(time.Second))
	}
	if err := missingPart(request.Header); err != nil {
		return nil, err
	}
	for _, repair := range repairs {
		if len(r.matches(request.Header, repair.undo(request.Body))) > 0 {
			return nil, fmt.Errorf("%w, because the body %s since it was signed", ErrMismatch, repair.damage)
		}
	}
	if length, _ := strconv.Atoi(lookup(request.Header, "Content-Length")); length > len(request.Body) {
		return nil, fmt.Errorf("%w, because the body is cut short or rewritten: it has %d bytes, and Content-Length says %d", ErrMismatch, len(request.Body), length)
	}
	if request.wasParsed || isIndented(request.Body) {
		return nil, fmt.Errorf("%w, and the body looks parsed or indented since it was signed; save its raw bytes, or else check the secret", ErrMismatch)
	}
	return nil, fmt.Errorf("%w, so the secret is another one, or the body, the id or the timestamp has changed", ErrMismatch)
}

// matches judges each signature at its own time.
func (r *Keyring) matches(header http.Header, body []byte) []Match {
	standardAt := unixTime(lookup(header, headerTimestamp))
	kbAt := unixTime(kbTimestamp(lookup(header, headerKBSignature)))
	var found []Match
	for i := range r.standard {
		one := &Keyring{standard: r.standard[i : i+1], kbAny: r.kb[i : i+1]}
		if one.verifyStandard(header, body, standardAt) == nil {
			found = append(found, Match{Header: SignatureHeaders[0], Secret: i + 1, SignedAt: standardAt})
		}
		if one.verifyKB(header, body, kbAt) == nil {
			found = append(found, Match{Header: SignatureHeaders[1], Secret: i + 1, SignedAt: kbAt})
		}
	}
	return found
}

func unixTime(timestamp string) time.Time {
	seconds, _ := strconv.ParseInt(timestamp, 10, 64) // a malformed one matches at no time
	return time.Unix(seconds, 0)
}

func missingPart(header http.Header) error {
	if kbTimestamp(lookup(header, headerKBSignature)) != "" {
		return nil
	}
	missing := slices.DeleteFunc([]string{headerID, headerTimestamp, headerSignature}, func(name string) bool { return lookup(header, name) != "" })
	if len(missing) > 0 {
		return fmt.Errorf("it lacks the header %s, and a whole X-KB-Signature too", strings.ToLower(strings.Join(missing, " and the header ")))
	}
	return nil
}

const byteOrderMark = "\ufeff"

// repairs undo what saving or pasting does to a body.
var repairs = []struct {
	damage string
	undo   func(body []byte) []byte
}{
	{"gained a final newline", func(body []byte) []byte { return bytes.TrimSuffix(bytes.TrimSuffix(body, []byte("\n")), []byte("\r")) }},
	{"lost its final newline", func(body []byte) []byte { return slices.Concat(body, []byte("\n")) }},
	{"lost its final newline", func(body []byte) []byte { return slices.Concat(body, []byte("\r\n")) }},
	{"had its line ends changed to CRLF", withLF},
	{"had its line ends changed to LF", func(body []byte) []byte { return bytes.ReplaceAll(body, []byte("\n"), []byte("\r\n")) }},
	{"gained a byte-order mark", func(body []byte) []byte { return bytes.TrimPrefix(body, []byte(byteOrderMark)) }},
	{"had the white space around it changed", bytes.TrimSpace},
	{"had the white space around it changed", func(body []byte) []byte { return slices.Concat(bytes.TrimSpace(body), []byte("\n")) }},
	{"was indented", compacted},
	{"was encoded in base64", fromBase64},
}

func fromBase64(body []byte) []byte {
	decoded, _ := base64.StdEncoding.DecodeString(string(body)) // what is not base64 matches nothing
	return decoded
}

// compacted returns nothing for a body that is not JSON.
func compacted(body []byte) []byte {
	var compact bytes.Buffer
	_ = json.Compact(&compact, body)
	return compact.Bytes()
}

func isIndented(body []byte) bool {
	return json.Valid(body) && (bytes.Contains(body, []byte("\n ")) || bytes.Contains(body, []byte("\n\t")))
}

func withLF(body []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(body, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}
