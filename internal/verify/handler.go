package verify

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"
)

// MaxBodyBytes is the largest delivery that [Handler] reads.
const MaxBodyBytes = 2 << 20

// Handler passes only verified deliveries to next, with their body intact. It asks
// for the keyring on every request, so that secrets can change while it serves.
func Handler(keyring func() *Keyring, now func() time.Time, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
		if err != nil {
			status := http.StatusBadRequest
			if errors.As(err, new(*http.MaxBytesError)) {
				status = http.StatusRequestEntityTooLarge
			}
			http.Error(w, err.Error(), status)
			return
		}
		if err := keyring().Verify(r.Header, body, now()); err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}
