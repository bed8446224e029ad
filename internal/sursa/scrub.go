package sursa

import (
	"net/url"
	"regexp"
	"strings"
)

const (
	redacted         = "[redacted]"
	maxMessageLength = 1000
)

var (
	signingSecret = regexp.MustCompile(`whsec_[\w+/=%-]+`)
	bareSecret    = regexp.MustCompile(`[\w+/=-]{40,}`) // longer than any id
	urlUserInfo   = regexp.MustCompile(`//[^\s/]*@`)
	urlQuery      = regexp.MustCompile(`\?\S+`)
)

// scrub makes text from the server fit for a diagnostic or a log, since a server may echo anything.
func (c *Client) scrub(text string, private ...string) string {
	text = bareSecret.ReplaceAllString(HideURLCredentials(c.scrubKnown(text)), redacted)
	for _, word := range private {
		text = strings.ReplaceAll(text, word, redacted)
	}
	if len(text) > maxMessageLength {
		text = strings.ToValidUTF8(text[:maxMessageLength], "") + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}

func (c *Client) scrubKnown(text string) string {
	return signingSecret.ReplaceAllString(strings.ReplaceAll(text, c.config.APIKey, redacted), redacted)
}

// HideURLCredentials removes the user info and the query, where people put tokens, from the URLs in a text.
func HideURLCredentials(text string) string {
	return urlQuery.ReplaceAllString(urlUserInfo.ReplaceAllString(text, "//"+redacted+"@"), "?"+redacted)
}

// urlCredentials lists the tokens in a URL, which a server may also echo on their own.
func urlCredentials(text string) []string {
	parsed, err := url.Parse(text)
	if err != nil {
		return nil
	}
	password, _ := parsed.User.Password()
	words := []string{password, parsed.User.Username(), parsed.RawQuery}
	if len(parsed.Path) >= 16 { // long enough to hold a token
		words = append(words, parsed.Path)
	}
	for _, values := range parsed.Query() {
		words = append(words, values...)
	}
	var credentials []string
	for _, word := range words {
		if len(word) >= 6 { // hiding "1" or "true" would garble every message
			credentials = append(credentials, word)
		}
	}
	return credentials
}
