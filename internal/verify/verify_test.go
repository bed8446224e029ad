package verify

import (
	"bytes"
	"encoding/base64"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
)

// This vector was computed with OpenSSL from Sursa's documented rules.
const (
	secret      = "whsec_AN5s3pr7WaExcCfGYxUcJ_h1Hlpma5-Ei0pSumza-78"
	respelled   = "whsec_AN5s3pr7WaExcCfGYxUcJ/h1Hlpma5+Ei0pSumza+78="
	eventID     = "evt_00000000000000000000000000000001"
	standardSig = "v1,Xckz46bW2+recR6zewbRgZRNI33rmggkVhZiuQau5uY="
	kbSig       = "v1=c8e87c32d6cf11960a5039badebac05365c78dc13e4b39b83617981aa303647c"
	otherSecret = "whsec_b3RoZXItc2VjcmV0"
)

var (
	signedAt = time.Unix(1800000000, 0)
	body     = []byte(`{"id":"evt_00000000000000000000000000000001","type":"card.published"}`)
	formats  = map[string]http.Header{"standard": standardHeader(standardSig), "kb": kbHeader("t=1800000000," + kbSig)}
)

func standardHeader(signatures string) http.Header {
	return http.Header{headerID: {eventID}, headerTimestamp: {"1800000000"}, headerSignature: {signatures}}
}

func kbHeader(entries string) http.Header { return http.Header{headerKBSignature: {entries}} }

func keyring(t testing.TB, secrets ...string) *Keyring {
	t.Helper()
	ring, err := NewKeyring(secrets...)
	require.NoError(t, err)
	return ring
}

func TestVector(t *testing.T) {
	want := standardHeader(standardSig)
	want.Set("X-KB-Signature", "t=1800000000,"+kbSig)
	require.Equal(t, want, keyring(t, secret).Sign(eventID, signedAt, body))

	got, err := StandardSecret(secret)
	require.NoError(t, err)
	require.Equal(t, respelled, got)
}

func TestEverySpellingOfASecretVerifies(t *testing.T) {
	for _, spelling := range []string{secret, respelled, secret + "=", strings.TrimSuffix(respelled, "="), " \t" + secret + "\r\n"} {
		for name, header := range formats {
			require.NoError(t, keyring(t, spelling).Verify(header, body, signedAt), "%s with %q", name, spelling)
		}
	}
}

func TestUnusableSecretsAreRefused(t *testing.T) {
	for bad, want := range map[string]error{
		"": ErrEmptySecret, " \n": ErrEmptySecret, "whsec_": ErrEmptySecret, "whsec_==": ErrEmptySecret,
		"whsec_not base64!": ErrUndecodableSecret, "whsec_A": ErrUndecodableSecret, secret + "\n" + secret: ErrUndecodableSecret,
	} {
		_, err := NewKeyring(secret, bad)
		require.ErrorIs(t, err, want, "%q", bad)
		require.EqualError(t, err, "secret 2 of 2: "+want.Error())
	}
	_, err := NewKeyring()
	require.ErrorIs(t, err, ErrNoSecrets)
}

func TestAMatchInAnyPositionPasses(t *testing.T) {
	ring := keyring(t, otherSecret, secret)
	for _, header := range []http.Header{
		standardHeader(standardSig + " v1,AAAA"),
		standardHeader("junk v1, v1a,xyz  v2,AAAA " + standardSig + " ,"),
		{headerID: {eventID}, headerTimestamp: {"1800000000"}, headerSignature: {"v1,AAAA", standardSig}},
		kbHeader("v0=1,v1=zz,,t=1800000000, " + kbSig + ",junk"),
		{headerID: {eventID}, headerSignature: {"v1,AAAA"}, headerKBSignature: {kbSig + ",t=1800000000"}},
	} {
		require.NoError(t, ring.Verify(header, body, signedAt), "%v", header)
	}
	otherVersion := standardHeader(strings.Replace(standardSig, "v1,", "v2,", 1))
	require.ErrorIs(t, ring.Verify(otherVersion, body, signedAt), ErrMismatch)
	require.ErrorIs(t, ring.Verify(http.Header{}, body, signedAt), ErrUnsigned)
}

func TestTimestampTolerance(t *testing.T) {
	ring := keyring(t, secret)
	for name, header := range formats {
		for seconds, want := range map[time.Duration]error{-301: ErrTimestamp, -300: nil, 300: nil, 301: ErrTimestamp} {
			require.ErrorIs(t, ring.Verify(header, body, signedAt.Add(seconds*time.Second)), want, "%s at %+d s", name, seconds)
		}
	}
	// The last is signedAt plus 2^55 s, which wraps to no difference in nanoseconds.
	for _, seconds := range []int64{1<<63 - 1, -1 << 63, 1800000000 + 1<<55} {
		require.ErrorIs(t, ring.Verify(ring.Sign(eventID, time.Unix(seconds, 0), body), body, signedAt), ErrTimestamp)
	}
	require.ErrorIs(t, ring.Verify(kbHeader("t=99999999999999999999,"+kbSig), body, signedAt), ErrTimestamp)
}

func TestHeaderNamesMatchInAnyCase(t *testing.T) {
	for _, header := range formats {
		for _, respell := range []func(string) string{strings.ToLower, strings.ToUpper} {
			changed := http.Header{}
			for name, values := range header {
				changed[respell(name)] = values
			}
			require.NoError(t, keyring(t, secret).Verify(changed, body, signedAt))
		}
	}
}

func TestOneChangedByteFailsWithAConstantError(t *testing.T) {
	ring := keyring(t, secret)
	for _, header := range formats {
		for i := range body {
			changed := bytes.Clone(body)
			changed[i] ^= 1
			require.EqualError(t, ring.Verify(header, changed, signedAt), "no signature matches")
		}
	}
}

// Timing cannot be asserted reliably, so this checks how the expected signature is used.
func TestComparisonIsConstantTime(t *testing.T) {
	file, err := parser.ParseFile(token.NewFileSet(), "verify.go", nil, 0)
	require.NoError(t, err)
	var comparers []string
	for node := range ast.Preorder(file) {
		if call, ok := node.(*ast.CallExpr); ok {
			for _, arg := range call.Args {
				if ident, ok := arg.(*ast.Ident); ok && ident.Name == "want" {
					comparers = append(comparers, types.ExprString(call.Fun))
				}
			}
		}
	}
	require.Equal(t, []string{"subtle.ConstantTimeCompare"}, comparers)
}

func TestAgreesWithTheStandardWebhooksLibrary(t *testing.T) {
	source := rand.NewChaCha8([32]byte{1})
	randomBytes := func(atLeast, spread int) []byte {
		b := make([]byte, atLeast+rand.New(source).IntN(spread))
		_, _ = source.Read(b)
		return b
	}
	for range 500 {
		issued, payload := "whsec_"+base64.RawURLEncoding.EncodeToString(randomBytes(1, 100)), randomBytes(0, 2000)
		standard, err := StandardSecret(issued)
		require.NoError(t, err)
		library, err := standardwebhooks.NewWebhook(standard)
		require.NoError(t, err)

		ours := keyring(t, otherSecret, issued).Sign(eventID, signedAt, payload)
		require.NoError(t, library.VerifyIgnoringTimestamp(payload, ours))
		theirs, err := library.Sign(eventID, signedAt, payload)
		require.NoError(t, err)
		require.NoError(t, keyring(t, issued).Verify(standardHeader(theirs), payload, signedAt))
	}
}

func TestHandler(t *testing.T) {
	ring := keyring(t, secret)
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) })
	handler := Handler(func() *Keyring { return ring }, func() time.Time { return signedAt }, echo)
	post := func(payload []byte) *httptest.ResponseRecorder {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", bytes.NewReader(payload))
		request.Header = keyring(t, secret).Sign(eventID, signedAt, payload)
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, request)
		return reply
	}
	require.Equal(t, body, post(body).Body.Bytes())
	require.Equal(t, http.StatusRequestEntityTooLarge, post(make([]byte, MaxBodyBytes+1)).Code)
	ring = keyring(t, otherSecret)
	require.Equal(t, http.StatusUnauthorized, post(body).Code)
}

func FuzzHeaders(f *testing.F) {
	f.Add(eventID, "1800000000", standardSig, "")
	f.Add("", "", "", "t=1800000000,"+kbSig)
	f.Add(".", "-9223372036854775808", "v1, v1,= ,", "t=,t=1,v1=,=")
	ring := keyring(f, secret)
	f.Fuzz(func(t *testing.T, id, timestamp, standard, kb string) {
		header := http.Header{headerID: {id}, headerTimestamp: {timestamp}, headerSignature: {standard}, headerKBSignature: {kb}}
		if ring.Verify(header, body, signedAt) == nil && !strings.Contains(standard, standardSig) && !strings.Contains(kb, kbSig) {
			t.Fatalf("accepted without a genuine signature: %v", header)
		}
	})
}

func BenchmarkVerify(b *testing.B) {
	payload := bytes.Repeat([]byte("x"), 250)
	ring := keyring(b, secret)
	header := ring.Sign(eventID, time.Now(), payload)
	library, err := standardwebhooks.NewWebhook(respelled)
	require.NoError(b, err)
	run := func(name string, verify func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := verify(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("sursa", func() error { return ring.Verify(header, payload, time.Now()) })
	run("standard-webhooks", func() error { return library.Verify(payload, header) })
}
