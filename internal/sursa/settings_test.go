package sursa_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func TestAnEchoTellsIgnoringFromRespelling(t *testing.T) {
	events := func(names ...string) sursa.Settings { return sursa.Settings{Events: names} }
	url := func(path string) sursa.Settings { return sursa.Settings{URL: "https://a.example.com" + path} }
	const same, ignored, respelled = "same", "ignored", "respelled"
	for _, c := range []struct {
		before, sent, stored sursa.Settings
		want                 string
	}{
		{url("/a"), url(":443/b"), url("/b"), same},
		{url("/a"), url("/b"), url("/a"), ignored},
		{url("/a"), url("/b"), url("/b/"), respelled},
		{url("/a/"), url("/%61"), url("/a/"), respelled},
		{url("/a/"), url("/a"), url("/a/"), respelled},
		{sursa.Settings{}, sursa.Settings{Payload: "thin"}, sursa.Settings{Payload: "full"}, ignored},
		{sursa.Settings{}, sursa.Settings{Description: "x"}, sursa.Settings{}, ignored},
		{sursa.Settings{}, sursa.Settings{Description: "long text"}, sursa.Settings{Description: "long"}, respelled},
		{events("a"), events("b", "c"), events("c", "b", "b"), same},
		{events("a"), events("a", "b"), events("a"), ignored},
		{events("a"), events("b"), events("a", "b"), ignored},
		{events(), events("a"), events("b", "c"), ignored},
		{url("/v1.1"), url("/v11"), url("/v1.1"), ignored},
		{events(), events("a.*"), events("a.b", "a.c"), respelled},
		{events(), events("a.*"), events("a.b", "b.c"), ignored},
		{events("a"), events("A"), events("a"), respelled},
	} {
		ignoredFields, respelledFields := sursa.CompareEcho(c.before, c.sent, c.stored, c.sent.Differences(c.before))
		got := same
		if len(ignoredFields) > 0 {
			got = ignored
		} else if len(respelledFields) > 0 {
			got = respelled
		}
		assert.Equal(t, c.want, got, c)
	}
}
