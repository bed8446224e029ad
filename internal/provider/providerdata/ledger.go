package providerdata

import (
	"sync"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// PlanLedger lets a webhook and its rotation learn what is planned for each other,
// so that a warning is given only where it is true. Terraform plans them in either order.
type PlanLedger struct {
	mu             sync.Mutex
	createsWebhook bool
	fates          map[sursa.ID]fate

	outdatedSecrets sync.Map // as keys
}

type fate struct{ webhookStays, secretDropped bool }

// NoteNewWebhook records that the plan creates a webhook, whose id is not known yet.
func (l *PlanLedger) NoteNewWebhook() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.createsWebhook = true
}

// CreatesWebhook tells whether an unknown id may be that of a new webhook.
func (l *PlanLedger) CreatesWebhook() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.createsWebhook
}

// NoteOutdated records the secret of a webhook that has been rotated since it got it.
func (l *PlanLedger) NoteOutdated(secret string) { l.outdatedSecrets.Store(secret, true) }

// IsOutdated tells whether a refresh has found a secret to be outdated.
func (l *PlanLedger) IsOutdated(secret string) bool {
	_, found := l.outdatedSecrets.Load(secret)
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
