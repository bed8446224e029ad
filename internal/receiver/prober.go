package receiver

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"strings"
	"time"
)

const (
	standardHeader  = "webhook-signature"
	timestampHeader = "webhook-timestamp"
	kbHeader        = "X-KB-Signature"
)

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

func (p prober) padded(bytes int) Message {
	return edited(p.make(MadeUp{Type: probeType}), "An example", strings.Repeat("x", bytes))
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

func tampered(m Message, change func(header http.Header, now time.Time)) Message {
	right := m.header
	m.header = func(now time.Time) http.Header {
		header := right(now)
		change(header, now)
		return header
	}
	return m
}

func with(m Message, name, value string) Message {
	return tampered(m, func(header http.Header, _ time.Time) { header.Set(name, value) })
}

func without(m Message, names ...string) Message {
	return tampered(m, func(header http.Header, _ time.Time) {
		for _, name := range names {
			header.Del(name)
		}
	})
}
