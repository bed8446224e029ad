package providerdata

import (
	"sync"
	"sync/atomic"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// PlanLedger holds exact facts that the calls of one plan pass to each other, so that a warning is given
// only where it is true. Terraform plans a webhook and its rotation in either order.
type PlanLedger struct {
	facts             sync.Map // an *atomic.Uint32 per webhook id
	supersededSecrets sync.Map // as keys

	// ImportWarning is given once, since Terraform does not fold the warnings of imports together.
	ImportWarning sync.Once
}

const webhookStays, secretDropped = 1, 2

// NoteSuperseded records the secret of a webhook that has been rotated since it got it.
func (l *PlanLedger) NoteSuperseded(secret string) { l.supersededSecrets.Store(secret, true) }

// IsSuperseded tells whether a refresh has found a secret to be superseded.
func (l *PlanLedger) IsSuperseded(secret string) bool {
	_, found := l.supersededSecrets.Load(secret)
	return found
}

// NoteWebhookStays tells whether the plan is now known to drop the secret of a webhook that stays.
func (l *PlanLedger) NoteWebhookStays(id sursa.ID) bool { return l.note(id, webhookStays) }

// NoteSecretDropped tells the same.
func (l *PlanLedger) NoteSecretDropped(id sursa.ID) bool { return l.note(id, secretDropped) }

// note is true once: for the call that brings the second of the two facts.
func (l *PlanLedger) note(id sursa.ID, learnt uint32) bool {
	known, _ := l.facts.LoadOrStore(id, &atomic.Uint32{})
	before := known.(*atomic.Uint32).Or(learnt)
	return before != 0 && before&learnt == 0
}
