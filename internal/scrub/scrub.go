// Package scrub makes text from Sursa or a receiver fit for a message or a log. Either may echo anything that it was sent.
package scrub

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	redacted = "[redacted]"
	maxBytes = 1000
)

var (
	signingSecret = regexp.MustCompile(`whsec_[\w+/=%-]+`)
	bareSecret    = regexp.MustCompile(`[\w+/=-]{40,}`) // longer than any id
	urlUserInfo   = regexp.MustCompile(`//[^\s/]*@`)
	urlPath       = regexp.MustCompile(`(//[^\s/?]+)/[^\s"]+`)
	apiVersion    = regexp.MustCompile(`^v\d$`)
	urlQuery      = regexp.MustCompile(`\?\S+`)
)

// Scrubber hides signing secrets, and the credentials that it has been told of. The zero value is usable.
type Scrubber struct{ credentials []string }

// With returns a scrubber that also hides these credentials, however short they are.
func (s Scrubber) With(credentials ...string) Scrubber {
	all := slices.Concat(s.credentials, credentials)
	all = slices.DeleteFunc(all, func(credential string) bool { return credential == "" })
	// One may be part of another, which would no longer be recognised once that part is hidden.
	slices.SortFunc(all, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return Scrubber{all}
}

// WithHeader returns a scrubber that also hides a header's value, whole or word by word.
func (s Scrubber) WithHeader(value string) Scrubber {
	parts := append(strings.Fields(value), value)
	for pair := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ';' || r == ',' }) { // as in a cookie
		_, token, _ := strings.Cut(pair, "=")
		parts = append(parts, strings.Trim(token, ` "`))
	}
	return s.withPossible(parts)
}

// WithURL returns a scrubber that also hides each part of a URL in which people put tokens.
func (s Scrubber) WithURL(text string) Scrubber {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return s
	}
	parts := []string{parsed.Path, parsed.RawQuery}
	if parsed.User != nil {
		name := parsed.User.Username()
		password, _ := parsed.User.Password()
		asHeader := base64.StdEncoding.EncodeToString([]byte(name + ":" + password))
		parts = append(parts, name, password, asHeader)
	}
	for name, values := range parsed.Query() {
		parts = append(parts, values...)
		if values[0] == "" { // as in ?TOKEN
			parts = append(parts, name)
		}
	}
	for segment := range strings.SplitSeq(parsed.Path, "/") {
		if !isPlainWord(segment) {
			parts = append(parts, segment)
		}
	}
	return s.withPossible(parts)
}

// withPossible leaves out what is too short for a token, since hiding "1" or "true" would garble every message.
func (s Scrubber) withPossible(tokens []string) Scrubber {
	return s.With(slices.DeleteFunc(tokens, func(token string) bool {
		return len(token) < 4 || (len(token) < 6 && isPlainWord(token))
	})...)
}

// MayHoldToken is false only for a URL that has nothing but a host and a path of plain words, such as /v1/sursa-events.
func MayHoldToken(text string) bool {
	parsed, err := url.Parse(text)
	if err != nil || parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return true
	}
	for segment := range strings.SplitSeq(parsed.Path, "/") {
		words := strings.Split(segment, "-")
		isPlain := len(words) <= 2 && isPlainWord(words[0]) && isPlainWord(words[len(words)-1])
		if !isPlain && !apiVersion.MatchString(segment) {
			return true
		}
	}
	return false
}

// isPlainWord is true of "events", and not of "t0ken".
func isPlainWord(text string) bool {
	return len(text) <= 12 && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLower(r) })
}

// Text hides all that may be a credential, and shortens what is left. Of any URL it leaves just the host.
func (s Scrubber) Text(text string) string {
	text = s.hideKnown(text)
	text = urlUserInfo.ReplaceAllString(text, "//"+redacted+"@")
	text = urlQuery.ReplaceAllString(text, "?"+redacted)
	text = urlPath.ReplaceAllString(text, "$1/"+redacted)
	text = bareSecret.ReplaceAllString(text, redacted)
	if len(text) > maxBytes {
		text = strings.ToValidUTF8(text[:maxBytes], "") + "…"
	}
	return Printable(text)
}

// Known hides only what is known to be a credential. It is for text that is of no use in part, such as a request's id.
func (s Scrubber) Known(text string) string { return Printable(s.hideKnown(text)) }

func (s Scrubber) hideKnown(text string) string {
	text = signingSecret.ReplaceAllString(text, redacted)
	for _, credential := range s.credentials {
		if len(credential) > len(text) {
			continue
		}
		replacement := redacted
		if strings.HasPrefix(credential, "/") { // so that a URL is still one, and its host ends where it did
			replacement = "/" + redacted
		}
		text = anySpellingOf(credential).ReplaceAllLiteralString(text, replacement)
	}
	return text
}

// anySpellingOf matches a text as it is, and as it is escaped in a URL, in HTML or in JSON.
func anySpellingOf(text string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range text {
		literal := regexp.QuoteMeta(string(r))
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			pattern.WriteString(literal)
			continue
		}
		if r == ' ' || r == '+' { // a query spells a space as a plus
			literal = `[ +]|%2[0bB]`
		}
		inURL := ""
		for _, octet := range []byte(string(r)) {
			inURL += fmt.Sprintf("%%(?:25)?(?i:%02x)", octet)
		}
		fmt.Fprintf(&pattern, `(?:%s|&#?\w{2,6};|(?:\\u\w{4})+|\\?%s)`, inURL, literal)
	}
	return regexp.MustCompile(pattern.String())
}

// Printable puts text on one line, without the characters that would control a terminal.
func Printable(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return strings.Join(words, " ")
}
