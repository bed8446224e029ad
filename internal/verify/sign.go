package verify

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Sign returns the headers of both signature formats, with one signature per secret.
func (r *Keyring) Sign(id string, at time.Time, body []byte) http.Header {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	var standard []string
	kb := []string{"t=" + timestamp}
	for i := range r.standard {
		sum := r.standard[i].sum(body, id, timestamp)
		standard = append(standard, "v1,"+base64.StdEncoding.EncodeToString(sum[:]))
		sum = r.kb[i].sum(body, timestamp)
		kb = append(kb, "v1="+hex.EncodeToString(sum[:]))
	}
	return http.Header{
		headerID:          {id},
		headerTimestamp:   {timestamp},
		headerSignature:   {strings.Join(standard, " ")},
		headerKBSignature: {strings.Join(kb, ",")},
	}
}

// Delivery is what a delivery's headers tell about it.
type Delivery struct {
	EventID, Type string
	ID, Sequence  int64 // zero for an event from the feed, which has neither
	Attempt       int
}

// Header returns all of a delivery's headers, signed at the given time.
func (r *Keyring) Header(delivery Delivery, at time.Time, body []byte) http.Header {
	header := r.Sign(delivery.EventID, at, body)
	header.Set("Content-Type", "application/json")
	header.Set("X-KB-Event-Id", delivery.EventID)
	header.Set("X-KB-Event", delivery.Type)
	header.Set("X-KB-Attempt", strconv.Itoa(delivery.Attempt))
	if delivery.ID != 0 {
		header.Set("X-KB-Delivery", strconv.FormatInt(delivery.ID, 10))
		header.Set("X-KB-Sequence", strconv.FormatInt(delivery.Sequence, 10))
	}
	return header
}

// IsSigningHeader tells whether a header is a signature, or is covered by one.
func IsSigningHeader(name string) bool {
	return slices.Contains([]string{headerID, headerTimestamp, headerSignature, headerKBSignature}, http.CanonicalHeaderKey(name))
}
