package sursa

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	redacted         = "[redacted]"
	maxMessageLength = 1000
)

var (
	signingSecret = regexp.MustCompile(`whsec_[\w+/=%-]+`)
	bareSecret    = regexp.MustCompile(`[\w+/=-]{40,}`) // longer than any id
	urlUserInfo   = regexp.MustCompile(`//[^\s/]*@`)
	urlPath       = regexp.MustCompile(`(//[^\s/?]+)/[^\s"]+`)
	urlQuery      = regexp.MustCompile(`\?\S+`)
)

// Scrub makes text from the server fit for a diagnostic or a log, since a server may echo anything.
// Of a URL it leaves the host, since people put tokens in every other part, and it hides the private words too.
func (c *Client) Scrub(text string, private ...string) string {
	text = urlUserInfo.ReplaceAllString(c.scrubKnown(text), "//"+redacted+"@")
	text = urlQuery.ReplaceAllString(text, "?"+redacted)
	text = urlPath.ReplaceAllString(text, "$1/"+redacted)
	text = bareSecret.ReplaceAllString(text, redacted)
	for _, word := range private {
		text = strings.ReplaceAll(text, word, redacted)
	}
	if len(text) > maxMessageLength {
		text = strings.ToValidUTF8(text[:maxMessageLength], "") + "…"
	}
	return Printable(text)
}

func (c *Client) scrubKnown(text string) string {
	return signingSecret.ReplaceAllString(strings.ReplaceAll(text, c.config.APIKey, redacted), redacted)
}

// Printable puts text on one line, without the characters that would control a terminal.
func Printable(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return strings.Join(words, " ")
}

// ScrubAbout is [Client.Scrub] for text about a webhook, which may echo the parts of its URL.
func (c *Client) ScrubAbout(webhookURL, text string) string {
	return c.Scrub(text, urlCredentials(webhookURL)...)
}

// urlCredentials lists what may be tokens in a URL, which a server may also echo on their own.
func urlCredentials(text string) []string {
	parsed, err := url.Parse(text)
	if err != nil {
		return nil
	}
	password, _ := parsed.User.Password()
	words := []string{password, parsed.User.Username(), parsed.RawQuery, parsed.EscapedPath(), parsed.Path}
	for _, values := range parsed.Query() {
		words = append(words, values...)
	}
	for segment := range strings.SplitSeq(parsed.EscapedPath()+parsed.Path, "/") {
		if strings.ContainsFunc(segment, func(r rune) bool { return !unicode.IsLower(r) }) || len(segment) > 12 {
			words = append(words, segment) // unlike a plain word such as "events"
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 6 }) // hiding "1" or "true" would garble every message
}
