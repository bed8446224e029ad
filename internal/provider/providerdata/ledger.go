package providerdata

import (
	"sync"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// PlanLedger holds exact facts that the calls of one plan pass to each other, so that a warning is given
// only where it is true. Terraform plans a webhook and its rotation in either order.
type PlanLedger struct {
	mu    sync.Mutex
	fates map[sursa.ID]fate

	supersededSecrets sync.Map // as keys

	// ImportWarning is given once, since Terraform does not fold the warnings of imports together.
	ImportWarning sync.Once
}

type fate struct{ webhookStays, secretDropped bool }

// NoteSuperseded records the secret of a webhook that has been rotated since it got it.
func (l *PlanLedger) NoteSuperseded(secret string) { l.supersededSecrets.Store(secret, true) }

// IsSuperseded tells whether a refresh has found a secret to be superseded.
func (l *PlanLedger) IsSuperseded(secret string) bool {
	_, found := l.supersededSecrets.Load(secret)
	return found
}

// NoteWebhookStays tells whether the plan is now known to drop the secret of a webhook that stays.
func (l *PlanLedger) NoteWebhookStays(id sursa.ID) bool {
	return l.note(id, fate{webhookStays: true})
}

// NoteSecretDropped tells the same.
func (l *PlanLedger) NoteSecretDropped(id sursa.ID) bool {
	return l.note(id, fate{secretDropped: true})
}

func (l *PlanLedger) note(id sursa.ID, learnt fate) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fates == nil {
		l.fates = map[sursa.ID]fate{}
	}
	before := l.fates[id]
	after := fate{before.webhookStays || learnt.webhookStays, before.secretDropped || learnt.secretDropped}
	l.fates[id] = after
	return after != before && after.webhookStays && after.secretDropped
}
