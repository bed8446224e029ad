package sursa

import (
	"context"
	"encoding/json"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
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

// RotatedAfter tells whether Sursa reports a rotation later than the given time.
func (r RotationTimes) RotatedAfter(known time.Time) bool {
	return duration.IsLater(r.RotatedAt.Value, known)
}

// DescribeOverlap says in a sentence how long a receiver with the previous secret keeps working.
func (r RotationTimes) DescribeOverlap() string {
	switch {
	case r.PreviousExpiresAt.Set:
		return "The previous secret keeps signing until the overlap ends, at " + duration.Text(r.PreviousExpiresAt.Value) + "."
	case r.PreviousExpiresAt.Present:
		return "No overlap is open, so only the current secret signs."
	}
	return "Sursa does not say whether an overlap is open, or when it ends."
}

// Rotation is a secret that Sursa gave out.
type Rotation struct {
	Secret string
	RotationTimes
	// EffectBy is when the first request that may have taken effect had ended, on Sursa's clock.
	EffectBy time.Time
}

// rotated is read on its own, so that no other field can cost the secret.
type rotated struct {
	Secret string `json:"secret"`
}

func (r rotated) check() error { return require("secret", r.Secret != "") }

// RotateSecret issues a new secret. If an earlier request had the same idempotency key
// and took effect, Sursa replays that one's secret instead. An empty key is a random one.
func (c *Client) RotateSecret(ctx context.Context, id ID, overlapHours int64, key string) (Rotation, error) {
	rotate := post(id, "/rotate-secret")
	rotate.body = jsonBody(map[string]int64{"overlap_hours": overlapHours})
	rotate.assumption = "rotate-reply"
	rotate.key = key
	reply, err := c.transport.DoForSecret(ctx, c.prepare(rotate))
	if err != nil {
		return Rotation{}, err
	}
	vital, err := decode[rotated](c, rotate, reply.Body)
	if err != nil {
		return Rotation{}, reply.Unusable(err)
	}
	rotation := Rotation{Secret: vital.Secret, EffectBy: reply.EffectBy}
	if json.Unmarshal(reply.Body, &rotation.RotationTimes) != nil {
		rotation.RotationTimes = RotationTimes{}
	}
	return rotation, nil
}

// RevokePreviousSecret ends the overlap that is open, whichever rotation opened it.
func (c *Client) RevokePreviousSecret(ctx context.Context, id ID) error {
	_, err := c.send(ctx, post(id, "/revoke-previous-secret"))
	return err
}
