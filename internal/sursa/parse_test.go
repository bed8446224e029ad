package sursa_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

func TestParseEndpoint(t *testing.T) {
	for text, want := range map[string]string{
		" https://api.example.com/\n":     "https://api.example.com",
		"HTTPS://api.example.com/V1/":     "https://api.example.com",
		"https://proxy.example.com/kb/v1": "https://proxy.example.com/kb",
		"http://LOCALHOST:8787":           "http://LOCALHOST:8787",
		"http://[::1]:8787/v1":            "http://[::1]:8787",
	} {
		got, err := sursa.ParseEndpoint(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"api.example.com", "http://api.example.com", "http://127.0.0.1.example.com", "https://u:p@a.example.com", "https://a.example.com?k=1", "ftp://localhost", "https://a.example.com/v1/webhooks"} {
		_, err := sursa.ParseEndpoint(text)
		assert.Error(t, err, text)
	}
}

func TestParseAPIKey(t *testing.T) {
	for _, text := range []string{"k1", " k1\r\n", "bearer k1"} {
		key, err := sursa.ParseAPIKey(text)
		require.NoError(t, err)
		assert.Equal(t, "k1", key)
	}
	for _, text := range []string{"k1\nX-Evil: 1", "k1\u200b"} {
		_, err := sursa.ParseAPIKey(text)
		assert.Error(t, err)
	}
}

func TestCheckWebhookURL(t *testing.T) {
	for _, text := range []string{
		" HTTPS://Hooks.example.com/a?b=c\n", "https://8.8.8.8/", "https://[2606:4700::1]:8443", "https://localhost.example.com", "https://1a.io",
		"https://a.example.com:65535", "https://192.0.0.9", "https://[2001:3::1]", "https://[64:ff9b::8.8.8.8]", "https://hooks.test", "https://my_app.bücher.example", "https://local.example.com",
	} {
		assert.NoError(t, sursa.CheckWebhookURL(text), text)
	}
	for _, text := range []string{
		"", "hooks.example.com", "http://hooks.example.com", "https:///x", "https://a.example.com/a b", "https://app.localhost.",
		"https://127.0.0.1", "https://192.168.1.1", "https://100.64.0.1", "https://0.0.0.0", "https://[fd00::1]",
		"https://[::ffff:10.0.0.1]", "https://2130706433", "https://127.1", "https://0x7f000001", "https://１２７.０.０.１/", "https://127。0。0。1", "https://ｌｏｃａｌｈｏｓｔ",
		"https://[3fff::1]", "https://[5f00::1]", "https://[2001:2::1]", "https://[64:ff9b:1::1]", "https://[64:ff9b::10.0.0.1]", "https://[100::1]",
		"https://a..example.com", "https://*.example.com", "https://a.example.com,b.example.com",
		"https://printer.local", "https://api.corp.INTERNAL./", "https://intranet/", "https://a.example.com:65536", "https://a.example.com:0",
	} {
		assert.Error(t, sursa.CheckWebhookURL(text), text)
	}
}

func TestScrubLeavesOnlyTheHostOfAURL(t *testing.T) {
	client := sursa.New(sursa.Config{APIKey: "the-key", Config: transport.Config{Clock: transport.SystemClock{}}})
	assert.Equal(t, "to https://[redacted]@a.example.com/[redacted] failed", client.Scrubber().Text(`to https://u:p@ss@a.example.com/x?f={"a":1}&token=t failed`))
	assert.Equal(t, "a [2J b", client.Scrubber().Text("a\x1b[2J\r\nb\u202e"))
}

func TestCanonicalURL(t *testing.T) {
	for a, b := range map[string]string{
		"HTTPS://A.example.com:443":          "https://a.example.com/",
		"https://a.example.com/%7e%c3%a9#x":  "https://a.example.com/~é",
		"https://a.example.com/?q=%C3%A9%2f": "https://a.example.com/?q=é%2F",
		"https://a.example.com/x%2fy/é|":     "https://a.example.com/x%2Fy/%C3%A9%7C",
		"https://bücher.example:8443/":       "https://xn--bcher-kva.example:8443/",
	} {
		assert.Equal(t, sursa.CanonicalURL(a), sursa.CanonicalURL(b))
	}
	for a, b := range map[string]string{
		"https://a.example.com/x": "https://a.example.com/x/", "https://a.example.com/X": "https://a.example.com/x",
		"https://a.example.com/a%2Fb": "https://a.example.com/a/b", "https://a.example.com/?a=%2B": "https://a.example.com/?a=+",
		"https://a.example.com/x%2Fy/é": "https://a.example.com/x/y/é", "https://a.example.com/x%2Fy/|": "https://a.example.com/x/y/|",
		"https://u:1@a.example.com/": "https://u:2@a.example.com/",
	} {
		assert.NotEqual(t, sursa.CanonicalURL(a), sursa.CanonicalURL(b))
	}
}

func TestAMistypedURLGivesNoTokenAway(t *testing.T) {
	for _, mistyped := range []string{"https://t0ken/x@a.example.com/", "https://a.example.com&key=t0ken", "https://a.example.com;t0ken", "https://a.example.com:t0ken"} {
		assert.NotContains(t, sursa.CheckWebhookURL(mistyped).Error(), "t0ken")
	}
	client := sursa.New(sursa.Config{APIKey: "the-key", Config: transport.Config{Clock: transport.SystemClock{}}})
	assert.Equal(t, "no /[redacted]", client.Scrubber().WithURL("https://a.example.com/t0ken%3D%3D").Text("no /t0ken%3D%3D"))
}

func TestASlipOfTheKeyboardIsToldFromANewType(t *testing.T) {
	for name, meant := range map[string]string{
		"card.publised": "card.published", "card.pubilshed": "card.published", "card.publish": "card.published", "Card.Updated": "card.updated",
		"cards.verified": "card.verified", "card_archived": "card.archived", "card.uodated": "card.updated",
	} {
		assert.Contains(t, sursa.Misspelling(name), `of "`+meant, name)
	}
	for _, name := range []string{"card.published", "card.unpublished", "card.unarchived", "card.upvoted", "card.created", "card.*", "question.asked"} {
		assert.Empty(t, sursa.Misspelling(name), name)
	}
}
