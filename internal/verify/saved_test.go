package verify

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	savedHeaders = "webhook-id: " + eventID + "\r\nwebhook-timestamp: 1800000000\r\nwebhook-signature: " + standardSig + "\r\n"
	headersJSON  = `{"webhook-id": ["` + eventID + `"], "Webhook-Timestamp": 1800000000, "webhook-signature": "` + standardSig + `"}`
	headersList  = `[{"name": "x-kb-signature", "value": "t=1800000000,` + kbSig + `"}]`
)

func examine(t *testing.T, text string, now time.Time) error {
	request, err := ParseRequest([]byte(text))
	if err == nil {
		_, err = keyring(t, otherSecret, secret).Examine(request, now)
	}
	return err
}

func TestARequestIsReadAsEachToolKeepsIt(t *testing.T) {
	raw := "POST /sursa HTTP/1.1\r\n" + savedHeaders + "\r\n" + string(body)
	encoded := base64.StdEncoding.EncodeToString
	har := func(requests ...string) string {
		return `{"log": {"version": "1.2", "entries": [{"request": ` + strings.Join(requests, `}, {"request": `) + `}]}}`
	}
	inHAR := fmt.Sprintf(`{"method": "POST", "headers": %s, "postData": {"mimeType": "application/json", "text": %q}}`, headersList, body)
	inBin := fmt.Sprintf(`{"uuid": "1", "request": null, "query": null, "headers": %s, "content": %q}`, headersJSON, body)
	inTunnel := fmt.Sprintf(`{"id": "1", "request": {"headers": %s, "raw": %q}, "response": {"headers": {}}}`, headersJSON, encoded([]byte(raw)))
	for name, text := range map[string]string{
		"raw":                    raw,
		"with an editor's end":   fmt.Sprintf("Content-Length: %d\n%s\n%s\n", len(body), savedHeaders, body),
		"chunked":                fmt.Sprintf("Transfer-Encoding: chunked\n%s\n%x\r\n%s\r\n0\r\n\r\n", savedHeaders, len(body), body),
		"a gateway":              fmt.Sprintf(`{"headers": %s, "body": %q, "data": 1}`, headersJSON, body),
		"a parsed body":          fmt.Sprintf(`{"headers": %s, "body": %s}`, headersJSON, body),
		"a load balancer":        fmt.Sprintf(`{"multiValueHeaders": %s, "body": %q, "isBase64Encoded": true}`, headersJSON, encoded(body)),
		"webhook.site":           inBin,
		"webhook.site's list":    `{"data": [` + inBin + `], "total": 1}`,
		"ngrok":                  inTunnel,
		"ngrok's list":           `{"uri": "/api/requests/http", "requests": [` + inTunnel + `]}`,
		"HAR with other traffic": har(`{"method": "GET", "headers": []}`, inHAR),
	} {
		assert.NoError(t, examine(t, text, signedAt), name)
	}
	assert.ErrorIs(t, examine(t, har(inHAR, inHAR), signedAt), errSeveral)
	assert.ErrorIs(t, examine(t, raw+"\n"+raw, signedAt), errSeveral)
	assert.ErrorIs(t, examine(t, raw, signedAt.Add(time.Hour)), ErrTimestamp)
}

func TestExamineNamesTheCause(t *testing.T) {
	head := savedHeaders + "\n"
	for text, cause := range map[string]string{
		head + string(body) + "\n":                            "gained a final newline",
		head + strings.ReplaceAll(string(body), ",", ",\n  "): "was indented",
		head + base64.StdEncoding.EncodeToString(body):        "encoded in base64",
		"Content-Length: 99\n" + head + "{":                   "cut short",
		head + "{\n  \"a\": 1}":                               "looks parsed or indented",
		head + "{}":                                           "the secret is another one",
		"webhook-id: a\n\n{}":                                 "lacks the header webhook-timestamp",
		savedHeaders:                                          "has no body",
		savedHeaders + string(body):                           "line 4 is not a header",
		string(body):                                          "not a request",
		`{"headers": {}}`:                                     "not a request",
		`{"headers" 1}`:                                       "not valid JSON at byte",
		`{"headers": {}, "body": "not base64", "isBase64Encoded": true}`: "not base64",
	} {
		assert.ErrorContains(t, examine(t, text, signedAt), cause)
	}
}

func TestSecretsAreSpeltAsSursaDoes(t *testing.T) {
	issued, err := RealSecret(" " + respelled + "\n")
	require.NoError(t, err)
	assert.Equal(t, secret, issued)
	_, err = RealSecret("whsec_a2V5")
	require.Error(t, err, "too short to be one of Sursa's")
	assert.Equal(t, DerivedSecret("a"), DerivedSecret("a"))
	assert.NotEqual(t, DerivedSecret("a"), DerivedSecret("b"))
}

func TestOnlyADeliveryHasASequence(t *testing.T) {
	ring := keyring(t, secret)
	assert.Equal(t, "7", ring.Header(Delivery{EventID: eventID, ID: 1, Sequence: 7}, signedAt, body).Get("X-KB-Sequence"))
	fromFeed := ring.Header(Delivery{EventID: eventID}, signedAt, body)
	assert.Empty(t, fromFeed.Get("X-KB-Sequence"))
	assert.NoError(t, ring.Verify(fromFeed, body, signedAt))
	assert.Error(t, ring.Verify(EmptyKeyring().Sign(eventID, signedAt, body), body, signedAt))
}
