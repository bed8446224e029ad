package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const maxBodyBytes = 2 << 20

type receiver struct {
	secretFile string
	store      *store
}

// ServeHTTP never answers 410, which would make Sursa disable the webhook.
func (rc receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		http.Error(w, "the body is incomplete or too large", http.StatusRequestEntityTooLarge)
		return
	}
	verifiers, err := loadSecrets(rc.secretFile)
	if err != nil {
		askForAPause(w, err)
		return
	}
	// The signature covers the raw bytes, so nothing is parsed before this.
	if !slices.ContainsFunc(verifiers, func(v *standardwebhooks.Webhook) bool { return v.Verify(body, r.Header) == nil }) {
		log.Print("refused a request without a valid signature")
		http.Error(w, "no valid signature", http.StatusUnauthorized)
		return
	}

	delivered, err := parseEvent(body)
	if err != nil {
		http.Error(w, "the body is not an event", http.StatusBadRequest)
		return
	}
	if err := rc.accept(delivered); err != nil {
		askForAPause(w, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func (rc receiver) accept(delivered event) error {
	if delivered.Test {
		log.Printf("verified test event %s", delivered.ID)
		return nil
	}
	isNew, err := rc.store.add(delivered)
	if err != nil {
		return err
	}
	if isNew {
		log.Printf("verified and stored %s", delivered.ID)
	} else {
		log.Printf("skipped duplicate %s", delivered.ID)
	}
	return nil
}

// askForAPause is for trouble of our own. Sursa then waits at least that long before it tries again.
func askForAPause(w http.ResponseWriter, cause error) {
	log.Print(cause)
	w.Header().Set("Retry-After", "60")
	http.Error(w, "try again later", http.StatusServiceUnavailable)
}

var toURLAlphabet = strings.NewReplacer("+", "-", "/", "_", "=", "")

// loadSecrets decodes the secrets itself. Sursa writes them in URL-safe base64 without
// padding, which standardwebhooks.NewWebhook refuses.
func loadSecrets(file string) ([]*standardwebhooks.Webhook, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var verifiers []*standardwebhooks.Webhook
	for i, secret := range strings.Fields(strings.TrimPrefix(string(text), "\ufeff")) {
		key, err := base64.RawURLEncoding.DecodeString(toURLAlphabet.Replace(strings.TrimPrefix(strings.Trim(secret, `"`), "whsec_")))
		if err != nil || len(key) == 0 || strings.Count(secret, "whsec_") > 1 {
			return nil, fmt.Errorf("secret %d in %s is not whsec_ followed by base64", i+1, file)
		}
		verifier, err := standardwebhooks.NewWebhookRaw(key)
		if err != nil {
			return nil, err
		}
		verifiers = append(verifiers, verifier)
	}
	if len(verifiers) == 0 {
		return nil, errors.New(file + " holds no secret")
	}
	return verifiers, nil
}
