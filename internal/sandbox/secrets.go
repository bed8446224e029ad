package sandbox

import (
	"crypto/rand"
	"encoding/base64"
	"time"
)

const (
	defaultOverlapHours = 24
	maxOverlapHours     = 168
)

type secrets struct {
	secret          string
	previous        string
	previousExpires time.Time
	rotatedAt       time.Time
	rotations       int
}

func newSecret() string {
	raw := make([]byte, 32)
	rand.Read(raw)
	return "whsec_" + base64.RawURLEncoding.EncodeToString(raw)
}

func (s secrets) validSecrets(now time.Time) []string {
	if now.Before(s.previousExpires) {
		return []string{s.secret, s.previous}
	}
	return []string{s.secret}
}

type wireRotation struct {
	RotatedAt       *time.Time `json:"secret_rotated_at"`
	PreviousExpires *time.Time `json:"previous_secret_expires_at"`
}

func (s *Server) showRotation(w *webhook) *wireRotation {
	if s.options.OmitRotationFields {
		return nil
	}
	shown := &wireRotation{}
	if w.rotations > 0 {
		shown.RotatedAt = &w.rotatedAt
	}
	if s.now().Before(w.previousExpires) {
		shown.PreviousExpires = &w.previousExpires
	}
	return shown
}

func (s *Server) rotateSecret(c call, w *webhook) reply {
	body := struct {
		OverlapHours int `json:"overlap_hours"`
	}{defaultOverlapHours}
	if err := c.decode(&body); err != nil {
		return invalid("", err.Error())
	}
	if body.OverlapHours < 0 || body.OverlapHours > maxOverlapHours {
		return invalid("overlap_hours", "overlap_hours must be from 0 to 168")
	}
	// No two rotations of a webhook share a time, however fast they come.
	if !s.now().After(w.rotatedAt) {
		s.clockOffset += time.Millisecond
	}
	w.previous, w.secret = w.secret, newSecret()
	w.rotatedAt = s.now()
	w.previousExpires = w.rotatedAt.Add(time.Duration(body.OverlapHours) * time.Hour)
	w.rotations++
	return ok(struct {
		Secret string `json:"secret"`
		*wireRotation
	}{w.secret, s.showRotation(w)})
}

func (s *Server) revokeSecret(_ call, w *webhook) reply {
	w.previous, w.previousExpires = "", time.Time{}
	return ok(struct{}{})
}
