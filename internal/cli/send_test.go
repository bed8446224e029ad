package cli_test

import (
	"encoding/json"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSendPostsADeliveryAsSursaWould(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.PublishCard()
	term.Advance(0)
	delete(term.env, "SURSA_API_KEY")
	headers := make(chan http.Header, 2)
	receiver := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("Host", r.Host)
		headers <- r.Header
		term.Receiver.ServeHTTP(w, r)
	}))
	receiver.Config.ErrorLog = log.New(io.Discard, "", 0)
	receiver.StartTLS()
	defer receiver.Close()

	data := term.file("\ufeff{\r\n  \"id\": 42,\r\n  \"n\": 1.10, \"t\": \"<é>\"\r\n}\r\n")
	args := []string{"send", " Card.Updated", "-to", receiver.URL, "-data", data, "-header", "x-team:  a, b ", "-header", "Host: hooks.example.com"}
	assert.Contains(t, term.run(2, args...), "add -insecure")
	assert.Contains(t, term.run(0, append(args, "-insecure")...), "The receiver answered 200")
	header := <-headers
	assert.Equal(t, []string{"a, b", "hooks.example.com", "card.updated", "1"}, []string{header.Get("X-Team"), header.Get("Host"), header.Get("X-KB-Event"), header.Get("X-KB-Attempt")})
	assert.NotEmpty(t, header.Get("X-KB-Sequence"))

	fieldsOf := func(body string) []string {
		var fields map[string]json.RawMessage
		require.NoError(t, json.Unmarshal([]byte(body), &fields))
		return slices.Sorted(maps.Keys(fields))
	}
	fromSursa, sent := term.Receiver.Bodies()[0], term.Receiver.Bodies()[1]
	assert.Equal(t, fieldsOf(fromSursa), fieldsOf(sent))
	assert.Contains(t, sent, `"data":{"id":42,"n":1.10,"t":"<é>"}`)
	assert.Contains(t, sent, `"object":{"id":42,"type":"card"}`)

	term.run(0, "send", "card.updated", "-payload", "Thin", "-to", term.ReceiverURL)
	assert.NotContains(t, fieldsOf(term.Receiver.Bodies()[2]), "data")
	for content, want := range map[string]string{"{\n\"a\": 1,\n}": "line 3 is not JSON", "[1]": "one JSON object", "": "is not JSON", "{\"a\":\"\xe9\"}": "not UTF-8"} {
		assert.Contains(t, term.run(1, "send", "a.b", "-to", term.ReceiverURL, "-data", term.file(content)), want)
	}
}

func TestTextFromAReceiverIsShortAndHarmless(t *testing.T) {
	term := newTerminal(t).withWebhook()
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "\x1b[2Jno route\r\nfor "+r.RequestURI+" "+r.URL.RawQuery[len("key="):]+" "+r.Header.Get("Authorization")+" "+term.Receiver.Held()+strings.Repeat(" more", 1e5), http.StatusNotFound)
	}))
	defer receiver.Close()
	output := term.run(2, "send", "a.b", "-to", receiver.URL+"/hooks/t0ken?key=t0ken2%3D", "-header", "Authorization: Bearer t0ken3")
	assert.Contains(t, output, "no route for /[redacted]")
	assert.NotRegexp(t, "t0ken|whsec_|\x1b", output)
	assert.Less(t, len(output), 400)
}

func TestCheckPrintsEachProbeAndWhatToChange(t *testing.T) {
	term := newTerminal(t).withWebhook()
	delete(term.env, "SURSA_API_KEY")
	output := term.run(0, "check", "-to", term.ReceiverURL)
	assert.Regexp(t, `pass +refuse +one changed byte +answered 401`, output)
	assert.Contains(t, output, "stores an event before it answers")
	assert.Empty(t, term.cards(), "every probe is a test event")

	careless := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	assert.Contains(t, term.run(2, "check", "-to", careless.URL), "The receiver fails. Verify the signature")
	assert.Contains(t, term.run(2, "check", "-to", careless.URL, "-json"), `"passed": false`)
	careless.Close()
	assert.Contains(t, term.run(1, "check", "-to", careless.URL), "cannot be reached")
}

func TestSendLetsADeveloperTryDuplicatesAndOrder(t *testing.T) {
	var body []byte
	var header http.Header
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ = io.ReadAll(r.Body)
		header = r.Header
	}))
	defer server.Close()
	term := newTerminal(t).withWebhook()
	id := "evt_" + strings.Repeat("a", 32)
	send := []string{"send", "card.updated", "-to", strings.Replace(server.URL, "127.0.0.1", "App.localhost", 1)}
	term.run(0, append(send, "-id", id, "-object", " c7", "-sequence", "42", "-created-at", "2026-01-02")...)
	assert.JSONEq(t, `{"id": "`+id+`", "type": "card.updated", "created_at": "2026-01-02T00:00:00Z", "sequence": 42,
		"object": {"type": "card", "id": "c7"}, "data": {"card": {"id": "c7", "title": "An example"}},
		"api_version": "1.60.0", "org_id": 1, "payload": "full", "test": false}`, string(body))
	assert.Equal(t, id, header.Get("webhook-id"))
	assert.Equal(t, "42", header.Get("X-KB-Sequence"))

	assert.Contains(t, term.run(1, append(send, "-object", "c2", "-data", term.file(`{"card": {"id": "c1"}}`))...), "not the object that -data names")
	assert.Contains(t, term.run(1, append(send, "-sequence", "0")...), "-sequence")
	output := term.run(1, append(send, "-to", server.URL+"/t0ken")...)
	assert.Contains(t, output, "-to is given more than once")
	assert.NotContains(t, output, "t0ken")
}
