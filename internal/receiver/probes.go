package receiver

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// probe is one item of Sursa's checklist for receivers. Each posts a test event, so it is safe against a live receiver.
type probe struct {
	must  string
	name  string
	fix   string // what to change if it fails
	build func(prober) Message

	isAdvisory     bool     // Sursa does not ask for it, so failing is only a caution
	pointlessAfter []string // the probes whose failure has the same cause
}

// What a receiver must do with a probe.
const (
	accept = "accept"
	refuse = "refuse"
)

// The probes that others depend on.
const (
	forged   = "another secret's signature"
	unsigned = "no signature"
	tooOld   = "a timestamp 10 minutes old"
	oldKB    = "an old request with only X-KB-Signature"
	large    = "a body of 150 KB"
)

const (
	probeType = "card.published"

	fixPosition  = "Accept a match in any position of the header. During a rotation there are two signatures."
	fixJunk      = "Refuse a request unless one of its signatures matches. The receiver seems to accept a header in which it finds none to compare."
	fixKBTime    = "When you verify X-KB-Signature, refuse a t= in that header that is over 5 minutes from your clock. It does not cover webhook-timestamp."
	fixSize      = "Raise the limit on the size of a body to 2 MB, in the receiver and in any proxy. One event that is too large holds up the queue for days."
	fixRewriting = "Verify the body's raw bytes. The receiver seems to parse the JSON and write it again first."
	fixKey       = "The receiver derives the Standard Webhooks key wrongly. Decode the secret after whsec_ as URL-safe base64, " +
		"or give your library the secret in its standard spelling."
)

var plainProbe = probe{
	must: accept, name: "a plain delivery",
	fix: "Check that the receiver holds this secret, and verifies the body's raw bytes. " +
		"A Standard Webhooks library needs the secret in its standard spelling.",
	build: func(p prober) Message { return p.plain },
}

// probes are in the order of what is most pressing to fix. Those that follow the forgeries also show that the receiver still accepts something.
var probes = slices.Concat(forgeries, genuineProbes)

var forgeries = []probe{
	{
		must: refuse, name: forged,
		fix:   "Verify the signature before you answer, for test events too, and refuse the request if none matches.",
		build: func(p prober) Message { return p.signed(0, verify.NewSecret()) },
	}, {
		must: refuse, name: unsigned, pointlessAfter: []string{forged},
		fix:   "Verify every request, and refuse one without a signature.",
		build: func(p prober) Message { return without(p.signed(0, p.secret), standardHeader, kbHeader) },
	}, {
		must: refuse, name: "a forgery with the id of an earlier event", pointlessAfter: []string{forged},
		fix:   "Verify the signature before you look for a duplicate, or remember an id.",
		build: func(p prober) Message { return p.plain.signedWith(0, verify.NewSecret()) },
	}, {
		must: refuse, name: "a signature made with an empty key", pointlessAfter: []string{forged},
		fix:   "Leave out a secret that is empty or not set, such as the previous one. Anyone can sign with it.",
		build: func(p prober) Message { return p.make(MadeUp{Type: probeType}).signedBy(verify.EmptyKeyring(), 0) },
	}, {
		must: refuse, name: "junk in webhook-signature", pointlessAfter: []string{unsigned}, fix: fixJunk,
		build: func(p prober) Message { return with(without(p.signed(0, p.secret), kbHeader), standardHeader, "junk") },
	}, {
		must: refuse, name: "junk in X-KB-Signature", pointlessAfter: []string{unsigned}, fix: fixJunk,
		build: func(p prober) Message { return with(without(p.signed(0, p.secret), standardHeader), kbHeader, "junk") },
	}, {
		must: refuse, name: "a signature that is cut short", pointlessAfter: []string{forged},
		fix: "Compare whole signatures, with a constant-time function.",
		build: func(p prober) Message {
			return tampered(p.signed(0, p.secret), func(header http.Header, _ time.Time) {
				for _, name := range verify.SignatureHeaders {
					whole := header.Get(name)
					header.Set(name, whole[:len(whole)-12])
				}
			})
		},
	}, {
		must: refuse, name: "one changed byte", pointlessAfter: []string{forged},
		fix:   "Compute the signature over the whole body, and refuse the request if it differs.",
		build: func(p prober) Message { return edited(p.signed(0, p.secret), "An example", "An exbmple") },
	}, {
		must: refuse, name: tooOld, pointlessAfter: []string{forged},
		fix:   "Refuse a timestamp that is over 5 minutes from your clock, or a captured request can be sent again.",
		build: func(p prober) Message { return p.signed(-10*time.Minute, p.secret) },
	}, {
		must: refuse, name: "a timestamp 10 minutes ahead", pointlessAfter: []string{tooOld},
		fix:   "Refuse a timestamp that is over 5 minutes ahead too: compare the absolute difference.",
		build: func(p prober) Message { return p.signed(10*time.Minute, p.secret) },
	}, {
		must: refuse, name: oldKB, pointlessAfter: []string{unsigned, tooOld}, fix: fixKBTime,
		build: func(p prober) Message {
			return without(p.signed(-10*time.Minute, p.secret), standardHeader, timestampHeader)
		},
	}, {
		must: refuse, name: "the same with a fresh webhook-timestamp", pointlessAfter: []string{oldKB}, fix: fixKBTime,
		build: func(p prober) Message {
			return tampered(without(p.signed(-10*time.Minute, p.secret), standardHeader), func(header http.Header, now time.Time) {
				header.Set(timestampHeader, strconv.FormatInt(now.Unix(), 10))
			})
		},
	},
}

var genuineProbes = []probe{
	{
		must: accept, name: "the matching signature first of two", fix: fixPosition,
		build: func(p prober) Message { return p.signed(0, p.secret, verify.NewSecret()) },
	}, {
		must: accept, name: "the matching signature last of two", fix: fixPosition,
		build: func(p prober) Message { return p.signed(0, verify.NewSecret(), p.secret) },
	}, {
		must: accept, name: "a timestamp 4 minutes old",
		fix:   "Allow a timestamp to be 5 minutes from your clock, and check that clock.",
		build: func(p prober) Message { return p.signed(-4*time.Minute, p.secret) },
	}, {
		must: accept, name: "the same event again",
		fix:   "Answer 2xx to a duplicate, and skip it. Otherwise Sursa retries it, and holds up later events.",
		build: func(p prober) Message { return p.plain },
	}, {
		must: accept, name: "a thin event",
		fix:   "Do not insist on data. A thin event has none.",
		build: func(p prober) Message { return p.make(MadeUp{Type: probeType, IsThin: true}) },
	}, {
		must: accept, name: "an unknown type with unknown fields",
		fix: "Answer 2xx to event types that you do not know, and ignore fields that you do not know.",
		build: func(p prober) Message {
			return edited(p.make(MadeUp{Type: "unforeseen.happened"}), `"unforeseen.happened"}`, `"unforeseen.happened","unforeseen":{"field":[1]}}`)
		},
	}, {
		must: accept, name: "a body that does not survive rewriting", fix: fixRewriting,
		build: func(p prober) Message {
			const awkward = "\"title\" :\t\"Cafe\u0301 \\u00e9 \\/ <\U0001F4DA>\",\n  \"views\": 12345678901234567890123, \"score\": 1.10"
			return edited(p.make(MadeUp{Type: probeType}), `"title":"An example"`, awkward)
		},
	}, {
		must: accept, name: "an event as replay sends it", isAdvisory: true,
		fix: "Do not insist on sequence, payload or the headers X-KB-Delivery and X-KB-Sequence. Events from replay and listen have none of them.",
		build: func(p prober) Message {
			m := edited(p.make(MadeUp{Type: probeType}), `"payload":"full","sequence":1,`, "")
			m.Delivery = verify.Delivery{EventID: m.EventID, Type: m.Type}
			return m
		},
	}, {
		must: accept, name: large, isAdvisory: true, fix: fixSize,
		build: func(p prober) Message { return p.padded(150_000) },
	}, {
		must: accept, name: "a body of 1.5 MB", isAdvisory: true, pointlessAfter: []string{large}, fix: fixSize,
		build: func(p prober) Message { return p.padded(1_500_000) },
	},
}

// diagnoses are tried when a plain delivery is refused. A receiver that accepts one has the flaw that it imitates.
var diagnoses = []probe{
	{name: "keyed with the secret's text", fix: fixKey, build: func(p prober) Message { return p.keyedWith([]byte(p.secret)) }},
	{name: "keyed with its text after the prefix", fix: fixKey, build: func(p prober) Message { return p.keyedWith([]byte(p.encodedKey())) }},
	{name: "keyed without each - and _", fix: fixKey, build: func(p prober) Message { return p.keyedWith(p.keyWithoutURLAlphabet()) }},
	{name: "spaced as Python writes JSON", fix: fixRewriting, build: func(p prober) Message {
		return edited(edited(p.make(MadeUp{Type: probeType}), `":`, `": `), `,"`, `, "`)
	}},
}
