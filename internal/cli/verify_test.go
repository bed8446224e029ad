package cli_test

import (
	"context"
	"encoding/base64"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// The signatures were computed with OpenSSL.
const (
	knownSecret = "whsec_AN5s3pr7WaExcCfGYxUcJ_h1Hlpma5-Ei0pSumza-78"
	knownBody   = `{"id":"evt_00000000000000000000000000000001","type":"card.published"}`
	knownTime   = "2027-01-15T08:00:00Z"
	standard    = "webhook-id: evt_00000000000000000000000000000001\nWEBHOOK-TIMESTAMP:1800000000\nWebhook-Signature: v1,Xckz46bW2+recR6zewbRgZRNI33rmggkVhZiuQau5uY=\n"
	kb          = "x-kb-signature: t=1800000000,v1=c8e87c32d6cf11960a5039badebac05365c78dc13e4b39b83617981aa303647c\n"
	request     = "POST /sursa HTTP/1.1\nHost: hooks.example.com\n" + standard + kb + "\n" + knownBody
)

// logged is the request as a gateway logs it, with the given JSON for its body.
func logged(body string) string {
	return "\ufeff" + ` {"httpMethod": "POST", "headers": {
  "Webhook-Id": "evt_00000000000000000000000000000001", "webhook-timestamp": 1800000000,
  "webhook-signature": ["v1,Xckz46bW2+recR6zewbRgZRNI33rmggkVhZiuQau5uY="],
  "X-KB-Signature": "` + strings.TrimSpace(strings.TrimPrefix(kb, "x-kb-signature:")) + `"
}, "body": ` + body + "}\r\n"
}

func TestASecretFileMayBeAnEnvFile(t *testing.T) {
	term := newTerminal(t)
	for _, content := range []string{
		"SURSA_WEBHOOK_SECRET=" + knownSecret,
		"# old: whsec_!\r\nPORT=8080\r\nexport SECRET = \"" + knownSecret + "\" # current\r\n",
		"whsec_a2V5cw==\n" + knownSecret,
		"set -a\nmy-key=1\nPEM=\"-----BEGIN\nSURSA_X=whsec_!\n-----END\"\nNOTE='two\nlines'\nSURSA_WEBHOOK_SECRET=" + knownSecret,
	} {
		term.run(0, "verify", term.file(request), "-secret-file", term.file(content), "-at", knownTime)
	}
}

func TestVerifyReadsRequestsAsPeopleSaveThem(t *testing.T) {
	term := newTerminal(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(request)
	require.NoError(t, err)
	secrets := term.file("\ufeff " + verify.NewSecret() + "\r\n\"whsec_AN5s3pr7WaExcCfGYxUcJ/h1Hlpma5+Ei0pSumza+78=\"\r\n")
	for name, saved := range map[string]string{
		"LF": request, "CRLF": strings.ReplaceAll(request, "\n", "\r\n"), "a byte-order mark": "\ufeff" + request, "UTF-16": utf16,
		"logged as JSON":      logged(strconv.Quote(knownBody)),
		"in base64":           logged(`"` + base64.StdEncoding.EncodeToString([]byte(knownBody)) + `", "isBase64Encoded": true`),
		"with a parsed body":  logged(strings.ReplaceAll(knownBody, ",", ",\r\n  ")),
		"no request line":     "\n" + standard + kb + "\n" + knownBody,
		"past Content-Length": standard + kb + "Content-Length: 69\n\n" + knownBody + "\r\n",
		"chunked":             standard + kb + "Transfer-Encoding: chunked\n\n45\r\n" + knownBody + "\r\n0\r\n\r\n",
	} {
		output := term.run(0, "verify", term.file(saved), "-secret-file", secrets, "-at", knownTime)
		assert.Contains(t, output, "webhook-signature matches secret 2 of 2", name)
		assert.Contains(t, output, "X-KB-Signature matches secret 2 of 2", name)
	}
	term.env["SURSA_WEBHOOK_SECRET"], term.stdin = knownSecret, kb
	term.run(0, "verify", "-at", knownTime, "-body", term.file(knownBody))

	term.env["SURSA_WEBHOOK_SECRET"] = verify.NewSecret() + knownSecret
	term.stdin = strings.Replace(request, "webhook-id: evt_0", "webhook-id: evt_1", 1)
	output := term.run(0, "verify", "-at", knownTime)
	assert.Contains(t, output, "X-KB-Signature matches secret 2 of 2")
	assert.Contains(t, output, "webhook-signature does not match")
	assert.Empty(t, term.Requests())
}

func TestVerifySaysWhyARequestFails(t *testing.T) {
	term := newTerminal(t)
	term.env["SURSA_WEBHOOK_SECRET"] = knownSecret
	keyring, err := verify.NewKeyring(knownSecret)
	require.NoError(t, err)
	withNewline := "X-KB-Signature: " + keyring.Sign("evt_1", time.Unix(1800000000, 0), []byte("{}\n")).Get("X-KB-Signature") + "\n\n"
	for saved, want := range map[string]string{
		request + "\n":         "gained a final newline",
		withNewline + "{}":     "lost its final newline",
		withNewline + "{}\r\n": "line ends changed to CRLF",
		standard + "Content-Length: 69\n\n" + knownBody[:60]:                 "cut short or rewritten: it has 60 bytes, and Content-Length says 69",
		standard + "\n" + strings.ReplaceAll(knownBody, ",", ",\n  ") + "\n": "the body was indented",
		request + "x":   "the secret is another one, or the body",
		"Host: a\n\n{}": "lacks the header webhook-id and the header webhook-timestamp",
		strings.Replace(standard, "WEBHOOK-TIMESTAMP", "x", 1) + "\n" + knownBody: "lacks the header webhook-timestamp,",
	} {
		assert.Contains(t, term.run(2, "verify", term.file(saved), "-at", knownTime), want)
	}
	assert.Contains(t, term.run(2, "verify", term.file(kb), "-body", term.file("\ufeff"+knownBody), "-at", knownTime), "gained a byte-order mark")
	output := term.run(2, "verify", term.file(request), "-at", "2027-01-15T09:00:00Z")
	assert.Contains(t, output, "off by 1h0m0s")
	assert.Contains(t, output, "-at "+knownTime)

	for saved, want := range map[string]string{
		request + "\n" + request: "two requests", logged(`"a"`) + logged(`"b"`)[3:]: "two requests", knownBody: "goes in -body",
		"": "no headers", standard: "goes in -body", standard + knownBody: "line 4 is not a header", strings.Repeat("x", 16<<20+1): "larger than the limit",
	} {
		assert.Contains(t, term.run(1, "verify", term.file(saved)), want)
	}
	assert.Contains(t, term.run(1, "verify", "-secret-file", term.file(strings.Repeat(" ", 64<<10+1))), "larger than the limit of 64 KiB")
}

func TestVerifyStopsWaitingForInputWhenInterrupted(t *testing.T) {
	term := newTerminal(t)
	term.env["SURSA_WEBHOOK_SECRET"] = knownSecret
	var output strings.Builder
	app := term.app(&output)
	silent, keyboard := io.Pipe()
	defer keyboard.Close()
	app.Stdin = silent
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	assert.Equal(t, 1, app.Run(ctx, []string{"verify"}))
	assert.Equal(t, "Interrupted.\n", output.String())
}

func TestAnotherServicesSecretInAnEnvFileIsNotUsed(t *testing.T) {
	term := newTerminal(t).withWebhook()
	right, send := term.Receiver.Held(), []string{"send", "a.b", "-to", term.ReceiverURL, "-secret-file"}
	term.run(2, append(send, term.file("SHOP_SECRET="+right+"\nSURSA_SECRET="+verify.NewSecret()))...)
	assert.Contains(t, term.run(1, append(send, term.file("A="+right+"\nSURSA_WEBHOOK_SECRET="))...), "holds no secret")
	assert.Contains(t, term.run(1, append(send, term.file("A="+right+"\nB="+right))...), "none has SURSA in its name")
	assert.Contains(t, term.run(0, append(send, term.file("SHOP_SECRET="+right))...), "Using the secret in SHOP_SECRET")
	assert.Contains(t, term.run(1, append(send, term.file(right), "-data", term.file(`{"id":"evt_1","data":{}}`))...), "holds a whole event")
}
