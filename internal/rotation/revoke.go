package rotation

import (
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

// futureTolerance allows for a rotation that was dated by estimate.
const futureTolerance = 6 * time.Second

// DecideRevocation says whether the open overlap may be ended, given the time of the rotation whose overlap is meant.
// After a later rotation, the previous secret is the very one that the receivers hold.
func DecideRevocation(rotatedAt time.Time, report Report) Decision {
	switch {
	case report.WasRotated && duration.IsLater(report.SecretSince, rotatedAt):
		return Decision{Step: Refuse, Reason: RotatedLater}
	case rotatedAt.Sub(report.Now) > futureTolerance:
		return Decision{Step: Refuse, Reason: RotationInFuture}
	}
	return Decision{Step: Revoke, Reason: RevocationAsked, Revokes: true}
}

// StillHolds tells whether what was decided on this report may be done, now that there is a newer one.
func (report Report) StillHolds(newer Report) bool {
	return !duration.IsLater(newer.SecretSince, report.SecretSince)
}
