package receiver_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const secret = "whsec_AN5s3pr7WaExcCfGYxUcJ_h1Hlpma5-Ei0pSumza-78"

// handWritten is a receiver as someone would write it. The zero value is right, and each field is one flaw.
type handWritten struct {
	verifiesNothing, skipsUnsigned, trustsTestEvents bool
	onlyFirst, onlyLast, takesPrefix                 bool
	rewritesBody, rewritesLikePython                 bool
	ignoresOld, ignoresAhead, isImpatient            bool
	key                                              func(encoded string) []byte
	goneForUnknown, strictFields, needsData          bool
	skipsDuplicatesFirst                             bool
	refusesDuplicates, redirects, isSlow             bool

	seen map[string]bool
}

func (h *handWritten) isGenuine(header http.Header, body []byte) bool {
	signatures := strings.Fields(header.Get("webhook-signature"))
	if h.verifiesNothing || h.skipsUnsigned && len(signatures) == 0 || h.trustsTestEvents && bytes.Contains(body, []byte(`"test":true`)) {
		return true
	}
	sent, _ := strconv.ParseInt(header.Get("webhook-timestamp"), 10, 64)
	age := time.Since(time.Unix(sent, 0))
	if age > 5*time.Minute && !h.ignoresOld || age < -5*time.Minute && !h.ignoresAhead || age > time.Minute && h.isImpatient {
		return false
	}
	if h.onlyFirst && len(signatures) > 1 {
		signatures = signatures[:1]
	}
	if h.onlyLast && len(signatures) > 1 {
		signatures = signatures[1:]
	}
	key, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if h.key != nil {
		key = h.key(strings.TrimPrefix(secret, "whsec_"))
	}
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%s.%d.%s", header.Get("webhook-id"), sent, h.asSeen(body))
	expected := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	return slices.ContainsFunc(signatures, func(given string) bool {
		return given == expected || h.takesPrefix && strings.HasPrefix(expected, given)
	})
}

func (h *handWritten) asSeen(body []byte) []byte {
	if !h.rewritesBody && !h.rewritesLikePython {
		return body
	}
	var parsed any
	_ = json.Unmarshal(body, &parsed)
	body, _ = json.Marshal(parsed)
	if h.rewritesLikePython {
		return []byte(strings.NewReplacer(`":`, `": `, `,"`, `, "`).Replace(string(body)))
	}
	return body
}

func (h *handWritten) status(request *http.Request) int {
	body, _ := io.ReadAll(request.Body)
	var event struct {
		ID, Type         string
		Test             bool
		Data, Unforeseen json.RawMessage
	}
	if json.Unmarshal(body, &event) != nil || !event.Test {
		panic("every probe must be a test event")
	}
	wasSeen := h.seen[event.ID]
	h.seen[event.ID] = true
	switch {
	case h.redirects:
		return http.StatusFound
	case h.skipsDuplicatesFirst && wasSeen:
	case !h.isGenuine(request.Header, body):
		return http.StatusUnauthorized
	case h.goneForUnknown && event.Type != "card.published":
		return http.StatusGone
	case h.strictFields && event.Unforeseen != nil, h.needsData && event.Data == nil, h.refusesDuplicates && wasSeen:
		return http.StatusBadRequest
	}
	return http.StatusNoContent
}

func (h handWritten) check(t *testing.T) (report receiver.Report) {
	synctest.Test(t, func(t *testing.T) {
		h.seen = map[string]bool{}
		sender, err := receiver.NewSender(receiver.Config{
			URL: &url.URL{Scheme: "http", Host: "localhost"}, Secrets: []string{secret}, Timeout: time.Minute, Clock: transport.SystemClock{},
			Network: acc.Network(func(request *http.Request) (*http.Response, error) {
				if h.isSlow {
					<-time.After(11 * time.Second)
				}
				return &http.Response{StatusCode: h.status(request), Body: http.NoBody}, nil
			}),
		})
		require.NoError(t, err)
		report, err = sender.Check(t.Context())
		require.NoError(t, err)
	})
	return report
}

func TestCheckPassesARightReceiver(t *testing.T) {
	report := handWritten{}.check(t)
	assert.Equal(t, receiver.Passed, report.Verdict, report)
	assert.Len(t, report.Findings, 26)
	assert.Empty(t, report.Fixes)
}

func checkHandler(t *testing.T, handler func() http.Handler) (report receiver.Report) {
	synctest.Test(t, func(t *testing.T) {
		sender, err := receiver.NewSender(inMemory(handler(), new(int)))
		require.NoError(t, err)
		report, err = sender.Check(t.Context())
		require.NoError(t, err)
	})
	return report
}

func TestCheckGivesOneCauseOneDiagnosis(t *testing.T) {
	always := func(handler http.Handler) func() http.Handler { return func() http.Handler { return handler } }
	right := holding(secret)
	for name, c := range map[string]struct {
		handler func() http.Handler
		verdict receiver.Verdict
		fix     string
	}{
		"a wrong path":         {always(answering(404)), receiver.Failed, "URL's path"},
		"a password":           {always(answering(401, "WWW-Authenticate", "Basic")), receiver.Failed, "user name and password"},
		"a schema":             {always(answering(422)), receiver.Failed, "receiver's log"},
		"a redirect":           {always(answering(302)), receiver.Failed, "follows no redirect"},
		"it verifies later":    {always(answering(202)), receiver.Failed, "before you answer"},
		"a proxy with nothing": {always(answering(502)), receiver.CannotTell, "no proxy or rate limit"},
		"a proxy for forgery":  {always(failingOnForgery(503)), receiver.CannotTell, "no proxy or rate limit"},
		"a limiter's bare 403": {always(inTurn(append([]http.Handler{right}, slices.Repeat([]http.Handler{answering(403)}, 50)...)...)), receiver.CannotTell, "no proxy or rate limit"},
		"nothing there":        {always(nil), receiver.CannotTell, "See that it is up"},
		"a small limit":        {always(http.MaxBytesHandler(right, 100_000)), receiver.Caution, "Raise the limit"},
	} {
		report := checkHandler(t, c.handler)
		assert.Equal(t, c.verdict, report.Verdict, name)
		if assert.Len(t, report.Fixes, 1, name) {
			assert.Contains(t, report.Fixes[0], c.fix, name)
		}
	}
}

func TestCheckWaitsOutARateLimit(t *testing.T) {
	assert.Equal(t, receiver.Passed, checkHandler(t, func() http.Handler { return limited(3*time.Second, holding(secret)) }).Verdict)
	assert.Equal(t, receiver.Failed, checkHandler(t, func() http.Handler { return limited(3*time.Second, answering(204)) }).Verdict)
}

func TestCheckNamesEachFlaw(t *testing.T) {
	const forgeries = "another secret's signature"
	lenient := func(encoded string) []byte {
		key, _ := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "", "_", "").Replace(encoded))
		return key
	}
	for name, c := range map[string]struct {
		flawed      handWritten
		failed, fix string
	}{
		"no verification":              {handWritten{verifiesNothing: true}, forgeries, "Verify the signature"},
		"none for test events":         {handWritten{trustsTestEvents: true}, forgeries, "test events too"},
		"none without a signature":     {handWritten{skipsUnsigned: true}, "no signature", "refuse one without a signature"},
		"the first signature only":     {handWritten{onlyFirst: true}, "the matching signature last of two", "any position"},
		"the last signature only":      {handWritten{onlyLast: true}, "the matching signature first of two", "any position"},
		"a prefix":                     {handWritten{takesPrefix: true}, "a signature that is cut short", "Compare whole signatures"},
		"a rewritten body":             {handWritten{rewritesBody: true}, "a body that does not survive rewriting", "parse the JSON and write it again"},
		"one rewritten by Python":      {handWritten{rewritesLikePython: true}, "a plain delivery", "parse the JSON and write it again"},
		"no timestamp check":           {handWritten{ignoresOld: true, ignoresAhead: true}, "a timestamp 10 minutes old", "over 5 minutes from your clock"},
		"a one-sided one":              {handWritten{ignoresAhead: true}, "a timestamp 10 minutes ahead", "absolute difference"},
		"too tight a one":              {handWritten{isImpatient: true}, "a timestamp 4 minutes old", "Allow a timestamp"},
		"the secret's text as key":     {handWritten{key: func(encoded string) []byte { return []byte("whsec_" + encoded) }}, "a plain delivery", "derives the Standard Webhooks key wrongly"},
		"the undecoded key":            {handWritten{key: func(encoded string) []byte { return []byte(encoded) }}, "a plain delivery", "derives the Standard Webhooks key wrongly"},
		"a decoder that drops - and _": {handWritten{key: lenient}, "a plain delivery", "derives the Standard Webhooks key wrongly"},
		"another secret":               {handWritten{key: func(string) []byte { return []byte("other") }}, "a plain delivery", "holds this secret"},
		"410 for unknown types":        {handWritten{goneForUnknown: true}, "an unknown type with unknown fields; answer 410", "Never answer 410"},
		"no unknown fields":            {handWritten{strictFields: true}, "an unknown type with unknown fields", "ignore fields"},
		"no thin events":               {handWritten{needsData: true}, "a thin event", "Do not insist on data"},
		"duplicates unverified":        {handWritten{skipsDuplicatesFirst: true}, "a forgery with the id of an earlier event", "before you look for a duplicate"},
		"no duplicates":                {handWritten{refusesDuplicates: true}, "the same event again", "2xx to a duplicate"},
		"a redirect":                   {handWritten{redirects: true}, "a plain delivery; redirect", "follows no redirect"},
		"slow work":                    {handWritten{isSlow: true}, "take 10 seconds", "do slow work afterwards"},
	} {
		t.Run(name, func(t *testing.T) {
			report := c.flawed.check(t)
			var failed []string
			for _, finding := range report.Findings {
				if finding.Verdict == receiver.Failed {
					failed = append(failed, finding.Probe)
				}
			}
			assert.False(t, report.Passed)
			assert.Equal(t, c.failed, strings.Join(failed, "; "))
			require.Len(t, report.Fixes, 1)
			assert.Contains(t, report.Fixes[0], c.fix)
		})
	}
}
