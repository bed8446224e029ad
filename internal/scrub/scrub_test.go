package scrub_test

import (
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sursa/terraform-provider-sursa/internal/scrub"
)

func TestATokenIsHiddenHoweverItIsEscaped(t *testing.T) {
	const token = "t0k/en+é&=="
	inQuery := url.QueryEscape(token)
	for name, scrubber := range map[string]scrub.Scrubber{
		"in a query":    scrub.Scrubber{}.WithURL("https://a.example.com/?key=" + inQuery),
		"as a query":    scrub.Scrubber{}.WithURL("https://a.example.com/?" + inQuery),
		"as a password": scrub.Scrubber{}.WithURL("https://me:" + inQuery + "@a.example.com/"),
		"in a header":   scrub.Scrubber{}.WithHeader("Bearer " + token),
	} {
		for _, echo := range []string{
			token, inQuery, strings.ToLower(inQuery), url.QueryEscape(inQuery), html.EscapeString(token), `t0k\/en+\u00e9\u0026==`,
		} {
			assert.Equal(t, "got [redacted] here", scrubber.Text("got "+echo+" here"), "%s, echoed as %s", name, echo)
		}
	}
}

func TestEachPartOfAURLIsHiddenAndPlainWordsStay(t *testing.T) {
	scrubber := scrub.Scrubber{}.WithURL("https://someone:pa55@a.example.com/events/t0ken?v=1&debug=true")
	for text, want := range map[string]string{
		"events must be true or 1":                 "events must be true or 1",
		"no route /events/t0ken":                   "no route /[redacted]",
		"t0ken, pa55, someone":                     "[redacted], [redacted], [redacted]",
		"Basic c29tZW9uZTpwYTU1":                   "Basic [redacted]",
		"see https://u:p@b.example.com/x/y?z then": "see https://[redacted]@b.example.com/[redacted] then",
		"whsec_abc and " + strings.Repeat("k", 43): "[redacted] and [redacted]",
		"one\r\n\x1b[2Jline":                       "one [2Jline",
	} {
		assert.Equal(t, want, scrubber.Text(text))
	}
	assert.Len(t, scrubber.Text(strings.Repeat("word ", 1000)), 1000+len("…"))
}

func TestKnownLeavesALongIDAlone(t *testing.T) {
	id := "req_" + strings.Repeat("1", 40)
	assert.Equal(t, id+" [redacted]", scrub.Scrubber{}.With("key", "").Known(id+" key"))
}

func TestEachValueInACookieIsHidden(t *testing.T) {
	assert.Equal(t, "bad session [redacted]", scrub.Scrubber{}.WithHeader("a=1; session=T0KEN123").Text("bad session T0KEN123"))
}
