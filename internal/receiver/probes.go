package receiver

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// probe is one item of Sursa's checklist for receivers. Each posts a test event, so it is safe against a live receiver.
type probe struct {
	name       string
	mustAccept bool
	fix        string // what to change if it fails
	build      func(prober) Message
}

var plainProbe = probe{"a plain delivery", true,
	"Answer 2xx to a test event. Check that the receiver holds this secret, and verifies the body's raw bytes.",
	func(p prober) Message { return p.plain }}

const fixPosition = "Accept a match in any position of the header. During a rotation there are two signatures."

var probes = []probe{
	{"the matching signature first of two", true, fixPosition, func(p prober) Message { return p.signed(0, p.secret, verify.NewSecret()) }},
	{"the matching signature last of two", true, fixPosition, func(p prober) Message { return p.signed(0, verify.NewSecret(), p.secret) }},
	{"a timestamp 4 minutes old", true, "Allow a timestamp to be 5 minutes from your clock, and check that clock.",
		func(p prober) Message { return p.signed(-4*time.Minute, p.secret) }},
	{"the same event again", true, "Answer 2xx to a duplicate, and skip it. Otherwise Sursa retries it, and holds up later events.",
		func(p prober) Message { return p.plain }},
	{"a thin event", true, "Do not insist on data. A thin event has none.",
		func(p prober) Message { return p.make(MadeUp{Type: probeType, IsThin: true}) }},
	{"an unknown type with unknown fields", true, "Answer 2xx to event types that you do not know, and ignore fields that you do not know.",
		func(p prober) Message {
			return edited(p.make(MadeUp{Type: "unforeseen.happened"}), `"unforeseen.happened"}`, `"unforeseen.happened","unforeseen":{"field":[1]}}`)
		}},
	{"a body that does not survive rewriting", true, fixRewriting, func(p prober) Message {
		const data = "{\"title\" :\t\"Cafe\u0301 \\u00e9 \\/ <\U0001F4DA>\",\n  \"views\": 12345678901234567890123, \"score\": 1.10, \"id\": 1}"
		return edited(p.make(MadeUp{Type: probeType, Data: []byte(`{"x":0}`)}), `{"x":0}`, data)
	}},

	{"no signature", false, "Verify every request before anything else, test events too, and refuse one without a signature.", func(p prober) Message {
		return tampered(p.signed(0, p.secret), func(header http.Header) {
			for _, name := range verify.SignatureHeaders {
				header.Del(name)
			}
		})
	}},
	{"another secret's signature", false, "Verify the signature: compare it with one that you compute, and refuse the request if none matches.",
		func(p prober) Message { return p.signed(0, verify.NewSecret()) }},
	{"a signature that is cut short", false, "Compare whole signatures, with a constant-time function.", func(p prober) Message {
		return tampered(p.signed(0, p.secret), func(header http.Header) {
			for _, name := range verify.SignatureHeaders {
				whole := header.Get(name)
				header.Set(name, whole[:len(whole)-12])
			}
		})
	}},
	{"one changed byte", false, "Compute the signature over the whole body, and refuse the request if it differs.",
		func(p prober) Message { return edited(p.signed(0, p.secret), "An example", "An exbmple") }},
	{"a timestamp 10 minutes old", false, "Refuse a timestamp that is over 5 minutes old, or a captured request can be sent again.",
		func(p prober) Message { return p.signed(-10*time.Minute, p.secret) }},
	{"a timestamp 10 minutes ahead", false, "Refuse a timestamp that is over 5 minutes ahead too: compare the absolute difference.",
		func(p prober) Message { return p.signed(10*time.Minute, p.secret) }},
}

const (
	probeType    = "card.published"
	fixRewriting = "Verify the body's raw bytes. The receiver seems to parse the JSON and write it again first."
	fixKey       = "The receiver derives the Standard Webhooks key wrongly. Decode the secret after whsec_ as URL-safe base64, " +
		"or give your library the secret in its standard spelling."
)

// diagnoses are tried when a plain delivery is refused. A receiver that accepts one has the flaw that it imitates.
var diagnoses = []probe{
	{"keyed with the secret's text", true, fixKey, func(p prober) Message { return p.keyedWith([]byte(p.secret)) }},
	{"keyed with its text after the prefix", true, fixKey, func(p prober) Message { return p.keyedWith([]byte(p.encodedKey())) }},
	{"keyed without each - and _", true, fixKey, func(p prober) Message { return p.keyedWith(p.keyWithoutURLAlphabet()) }},
	{"spaced as Python writes JSON", true, fixRewriting, func(p prober) Message {
		return edited(edited(p.make(MadeUp{Type: probeType}), `":`, `": `), `,"`, `, "`)
	}},
}

// prober builds the probes' messages.
type prober struct {
	sender *Sender
	secret string
	plain  Message
}

func (p prober) make(event MadeUp) Message {
	event.isTest = true
	return event.message(p.sender.Clock.Now())
}

// signed returns a new event whose signatures are for its body as it is now, at a time that is off by skew.
func (p prober) signed(skew time.Duration, secrets ...string) Message {
	return p.make(MadeUp{Type: probeType}).signedWith(skew, secrets...)
}

func (p prober) encodedKey() string { return strings.TrimPrefix(p.secret, "whsec_") }

// keyWithoutURLAlphabet decodes as Python's b64decode does, which drops what it does not know.
func (p prober) keyWithoutURLAlphabet() []byte {
	key, _ := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "", "_", "").Replace(p.encodedKey())) // what it got is what Python gets
	return key
}

func (p prober) keyedWith(key []byte) Message {
	if len(key) == 0 {
		key = []byte{0}
	}
	return p.signed(0, "whsec_"+base64.RawURLEncoding.EncodeToString(key))
}

// edited changes the body. A message from [prober.signed] keeps its signatures, and any other is signed as it then is.
func edited(m Message, old, replacement string) Message {
	m.Body = bytes.ReplaceAll(m.Body, []byte(old), []byte(replacement))
	return m
}

func tampered(m Message, change func(http.Header)) Message {
	right := m.header
	m.header = func(now time.Time) http.Header {
		header := right(now)
		change(header)
		return header
	}
	return m
}
