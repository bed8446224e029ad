package secret

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/sursa/terraform-provider-sursa/internal/provider/private"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// attempt is a rotation whose reply never arrived. Repeating its idempotency key collects its
// secret, whereas a new rotation would end the secret that receivers hold.
type attempt struct {
	Key          string    `json:"key"`
	OverlapHours int64     `json:"overlap_hours"`
	GaveUpAt     time.Time `json:"gave_up_at"`
}

const unanswered private.Key[attempt] = "unanswered_rotation"

// lateEffect is how long after we gave up on a request Sursa may still have acted on it.
const lateEffect = time.Minute

func (a attempt) exists() bool { return a.Key != "" }

// suits tells whether the attempt may stand in for a planned rotation. Its overlap is fixed, so
// it does only if that is the planned one, or if it has happened already and the plan wants some overlap.
func (a attempt) suits(plan, state rotation) bool {
	return a.exists() && (a.OverlapHours == plan.overlapHours() || state.isSuperseded() && !plan.wantsNoOverlap())
}

// collectOrRotate returns a new secret, and updates the attempt to the one that is still unanswered.
func (a *attempt) collectOrRotate(ctx context.Context, client *sursa.Client, plan, state rotation, live sursa.Webhook) (sursa.Rotation, error) {
	// A replay need not say when it rotated, so a later rotation by someone else is ruled out first.
	if a.suits(plan, state) && !live.RotatedAfter(a.GaveUpAt.Add(lateEffect)) {
		switch collected, err := a.send(ctx, client, plan.webhookID(), *a); {
		case sursa.IsRejected(err): // the key is spent, or its replay lacks the secret
		case err != nil:
			return collected, err
		case !live.RotatedAfter(collected.RotatedAt) && !plan.isDue(collected.RotatedAt, client.Now()):
			if live.RotatedAt.Value.Equal(collected.RotatedAt) {
				collected.PreviousExpiresAt = live.PreviousExpiresAt.Value // the overlap may have ended since
			}
			return collected, nil
		}
	}
	return a.send(ctx, client, plan.webhookID(), attempt{Key: uuid.NewString(), OverlapHours: plan.overlapHours()})
}

func (a *attempt) send(ctx context.Context, client *sursa.Client, id sursa.ID, next attempt) (sursa.Rotation, error) {
	issued, err := client.RotateSecret(ctx, id, next.OverlapHours, next.Key)
	if err == nil {
		*a = attempt{}
	} else if errors.Is(err, sursa.ErrInDoubt) {
		next.GaveUpAt = client.Now()
		*a = next
	}
	return issued, err
}
