package sandbox

import (
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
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

func (s *Server) showRotation(c call, held secrets) *wireRotation {
	if s.options.OmitRotationFields {
		return nil
	}
	shown := &wireRotation{}
	if !held.rotatedAt.IsZero() {
		shown.RotatedAt = new(s.showTime(c, held.rotatedAt))
	}
	if s.now().Before(held.previousExpires) {
		shown.PreviousExpires = new(s.showTime(c, held.previousExpires))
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
	w.previous = w.secret
	w.secret = verify.NewSecret()
	w.rotatedAt = s.distinctTime(w)
	w.previousExpires = w.rotatedAt.Add(time.Duration(body.OverlapHours) * time.Hour)
	w.rotations++
	times := s.showRotation(c, w.secrets)
	if s.options.SecretOnlyRotation {
		times = nil
	}
	return ok(struct {
		Secret string `json:"secret"`
		*wireRotation
	}{w.secret, times})
}

// distinctTime returns a time that is later than the webhook's others, however fast calls come,
// and that has a fraction, so that only the variations give whole seconds.
func (s *Server) distinctTime(w *webhook) time.Time {
	for {
		now := s.now()
		if now.After(w.rotatedAt) && now.After(w.createdAt) && now.Nanosecond() != 0 {
			return now
		}
		s.clockOffset += time.Millisecond
	}
}

func (s *Server) revokeSecret(_ call, w *webhook) reply {
	w.previous = ""
	w.previousExpires = time.Time{}
	return ok(struct{}{})
}
