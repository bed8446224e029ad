package sursa

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Limits of the overlap in which a previous secret stays valid.
const (
	DefaultOverlapHours = 24
	MaxOverlapHours     = 168
)

// RotationTimes are optional: a server may leave both out.
type RotationTimes struct {
	RotatedAt         Nullable[time.Time] `json:"secret_rotated_at"`
	PreviousExpiresAt Nullable[time.Time] `json:"previous_secret_expires_at"`
}

// RotatedAfter tells whether Sursa reports a rotation later than the given one.
func (r RotationTimes) RotatedAfter(known time.Time) bool { return r.RotatedAt.Value.After(known) }

// Rotation is a new secret.
type Rotation struct {
	Secret            string
	RotatedAt         time.Time
	PreviousExpiresAt time.Time // zero without an overlap
}

type rotated struct {
	Secret string `json:"secret"`
}

func (r rotated) check() error { return require("secret", r.Secret != "") }

// RotateSecret issues a new secret. Passing the key of an earlier call collects that call's
// secret instead, if it took effect. An empty key is a random one.
func (c *Client) RotateSecret(ctx context.Context, id ID, overlapHours int64, key string) (Rotation, error) {
	rotate := c.actOn(id, "/rotate-secret")
	rotate.body = jsonBody(map[string]int64{"overlap_hours": overlapHours})
	rotate.assumption, rotate.key, rotate.showsSecret = "rotate-reply", key, true
	body, err := c.send(ctx, rotate)
	if err != nil {
		return Rotation{}, err
	}
	vital, err := decode[rotated](c, rotate, body)
	if err != nil {
		return Rotation{}, fmt.Errorf("%w; %w", err, ErrInDoubt)
	}

	// From here on nothing may fail: the times have fallbacks, and the secret has none.
	var times RotationTimes
	if json.Unmarshal(body, &times) != nil || !times.RotatedAt.Set {
		// Briefly, since the secret is not saved yet.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		webhook, _ := c.Webhook(ctx, id)
		times = webhook.RotationTimes
	}
	rotation := Rotation{Secret: vital.Secret, RotatedAt: times.RotatedAt.Value, PreviousExpiresAt: times.PreviousExpiresAt.Value}
	if rotation.RotatedAt.IsZero() {
		rotation.RotatedAt = c.Now().Truncate(time.Microsecond)
	}
	if overlapHours == 0 {
		rotation.PreviousExpiresAt = time.Time{}
	} else if !times.PreviousExpiresAt.Present {
		rotation.PreviousExpiresAt = rotation.RotatedAt.Add(time.Duration(overlapHours) * time.Hour)
	}
	return rotation, nil
}

// LaterRotationError refuses a revocation that would end a secret other than the intended one.
type LaterRotationError struct{ At time.Time }

func (e *LaterRotationError) Error() string {
	return "Sursa reports a later rotation, at " + e.At.UTC().Format(time.RFC3339Nano)
}

// RevokePreviousSecret ends the overlap that the rotation at the given time opened. After a
// later rotation the previous secret is the one that receivers hold, so it refuses.
func (c *Client) RevokePreviousSecret(ctx context.Context, id ID, rotatedAt time.Time) error {
	webhook, err := c.Webhook(ctx, id)
	if err != nil {
		return err
	}
	if webhook.RotatedAfter(rotatedAt) {
		return &LaterRotationError{At: webhook.RotatedAt.Value}
	}
	_, err = c.send(ctx, c.actOn(id, "/revoke-previous-secret"))
	return err
}
