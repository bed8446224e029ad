package sursa

import (
	"context"
	"encoding/json"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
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

// RotationRequest asks for a new secret.
type RotationRequest struct {
	Before       Webhook // as last read, with the latest rotation that is known
	OverlapHours int64
	// Key, if an earlier request had it and took effect, collects that request's secret instead.
	// An empty key is a random one.
	Key string
}

// Rotation is a secret that Sursa gave out.
type Rotation struct {
	Secret            string
	RotatedAt         time.Time
	PreviousExpiresAt time.Time // zero without an overlap

	// Undated means that neither the reply nor a read gave a new time, so RotatedAt is an estimate.
	// Such a secret may be a replay of any age.
	Undated bool
	// ReadErr is why no read could date it, if one failed.
	ReadErr error
	// SupersededAt is the time of a rotation that may have come after this one, or zero.
	SupersededAt time.Time
}

type rotated struct {
	Secret string `json:"secret"`
}

func (r rotated) check() error { return require("secret", r.Secret != "") }

// RotateSecret issues a new secret.
func (c *Client) RotateSecret(ctx context.Context, request RotationRequest) (Rotation, error) {
	graceful, release := transport.WithGrace(ctx)
	defer release()
	rotate := c.actOn(request.Before.ID, "/rotate-secret")
	rotate.body = jsonBody(map[string]int64{"overlap_hours": request.OverlapHours})
	rotate.assumption, rotate.key = "rotate-reply", request.Key
	reply, err := c.transport.DoForSecret(ctx, c.prepare(rotate))
	if err != nil {
		return Rotation{}, err
	}
	vital, err := decode[rotated](c, rotate, reply.Body)
	if err != nil {
		return Rotation{}, reply.Unusable(err)
	}

	// From here on nothing may fail: the times have fallbacks, and the secret has none.
	var times RotationTimes
	var readErr error
	if json.Unmarshal(reply.Body, &times) != nil || !times.RotatedAt.Set {
		times, readErr = c.ReadNewRotation(graceful, request.Before)
		if times.RotatedAfter(reply.EffectBy) {
			overtaken := request.rotation(vital.Secret, RotationTimes{}, reply.EffectBy)
			overtaken.SupersededAt = times.RotatedAt.Value
			return overtaken, nil
		}
	}
	if times.RotatedAt.Set {
		return request.rotation(vital.Secret, times, times.RotatedAt.Value), nil
	}
	// With the latest time that it can have, this rotation is never mistaken for someone else's.
	estimate := reply.EffectBy
	if !request.Before.RotatedAt.Present {
		estimate = c.Now().Truncate(time.Microsecond)
	}
	undated := request.rotation(vital.Secret, RotationTimes{}, estimate)
	undated.Undated, undated.ReadErr = true, readErr
	return undated, nil
}

func (request RotationRequest) rotation(secret string, times RotationTimes, at time.Time) Rotation {
	rotation := Rotation{Secret: secret, RotatedAt: at, PreviousExpiresAt: times.PreviousExpiresAt.Value}
	if !times.PreviousExpiresAt.Present {
		rotation.PreviousExpiresAt = at.Add(time.Duration(request.OverlapHours) * time.Hour)
	}
	if !rotation.PreviousExpiresAt.After(at) {
		rotation.PreviousExpiresAt = time.Time{}
	}
	return rotation
}

// ReadNewRotation returns the times of a rotation later than the known one, or nothing if reads show none.
func (c *Client) ReadNewRotation(ctx context.Context, before Webhook) (RotationTimes, error) {
	if !before.RotatedAt.Present {
		return RotationTimes{}, nil
	}
	// Briefly, since a secret may be waiting to be saved.
	ctx, cancel := context.WithTimeout(ctx, 2*ReadLag)
	defer cancel()
	hasNewRotation := func(read Webhook) bool { return read.RotatedAfter(before.RotatedAt.Value) }
	read, err := c.readClaimed(ctx, SavedWebhook{ID: before.ID, WrittenAt: c.Now()}, hasNewRotation)
	if err != nil || !hasNewRotation(read) {
		return RotationTimes{}, err
	}
	return read.RotationTimes, nil
}

// RevokePreviousSecret ends the overlap that is open, whichever rotation opened it.
func (c *Client) RevokePreviousSecret(ctx context.Context, id ID) error {
	_, err := c.send(ctx, c.actOn(id, "/revoke-previous-secret"))
	return err
}
