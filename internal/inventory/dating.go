package inventory

import (
	"context"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// RotationRequest asks for a new secret.
type RotationRequest struct {
	Before       sursa.Webhook // as last read, with the latest rotation that is known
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

// RotateAndDate issues a new secret.
func (inv *Inventory) RotateAndDate(ctx context.Context, request RotationRequest) (Rotation, error) {
	graceful, release := transport.WithGrace(ctx)
	defer release()
	reply, err := inv.Rotate(ctx, request.Before.ID, request.OverlapHours, request.Key)
	if err != nil {
		return Rotation{}, err
	}

	// From here on nothing may fail: the times have fallbacks, and the secret has none.
	times := reply.RotationTimes
	var readErr error
	if !times.RotatedAt.Set {
		times, readErr = inv.ReadNewRotation(graceful, request.Before)
		if times.RotatedAfter(reply.EffectBy) {
			overtaken := request.rotation(reply.Secret, sursa.RotationTimes{}, reply.EffectBy)
			overtaken.SupersededAt = times.RotatedAt.Value
			return overtaken, nil
		}
	}
	if times.RotatedAt.Set {
		return request.rotation(reply.Secret, times, times.RotatedAt.Value), nil
	}
	// With the latest time that it can have, this rotation is never mistaken for someone else's.
	estimate := reply.EffectBy
	if !request.Before.RotatedAt.Present {
		estimate = inv.API.Now().Truncate(time.Microsecond)
	}
	undated := request.rotation(reply.Secret, sursa.RotationTimes{}, estimate)
	undated.Undated, undated.ReadErr = true, readErr
	return undated, nil
}

func (request RotationRequest) rotation(secret string, times sursa.RotationTimes, at time.Time) Rotation {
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
func (inv *Inventory) ReadNewRotation(ctx context.Context, before sursa.Webhook) (sursa.RotationTimes, error) {
	if !before.RotatedAt.Present {
		return sursa.RotationTimes{}, nil
	}
	// Briefly, since a secret may be waiting to be saved.
	ctx, cancel := context.WithTimeout(ctx, 2*sursa.ReadLag)
	defer cancel()
	hasNewRotation := func(read sursa.Webhook) bool { return read.RotatedAfter(before.RotatedAt.Value) }
	read, err := inv.Fresh(ctx, JustWritten(before.ID), hasNewRotation)
	if err != nil || !hasNewRotation(read) {
		return sursa.RotationTimes{}, err
	}
	return read.RotationTimes, nil
}
