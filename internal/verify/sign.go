package verify

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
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
