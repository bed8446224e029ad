package providerdata

import (
	"sync"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// PlanLedger holds exact facts that the calls of one plan or apply pass to each other, so that a warning is given
// only where it is true. Terraform makes those calls in any order. The zero value is empty.
type PlanLedger struct {
	droppedSecrets    pairs[sursa.ID] // the webhook stays, and the plan removes its rotation
	replacements      pairs[string]   // at one URL, a webhook was deleted and another created
	supersededSecrets sync.Map        // as keys

	// ImportWarning is given once, since Terraform does not fold the warnings of imports together.
	ImportWarning sync.Once
}

// NoteSuperseded records the secret of a webhook that has been rotated since it got it.
func (l *PlanLedger) NoteSuperseded(secret string) { l.supersededSecrets.Store(secret, true) }

// IsSuperseded tells whether a refresh has found a secret to be superseded.
func (l *PlanLedger) IsSuperseded(secret string) bool {
	_, found := l.supersededSecrets.Load(secret)
	return found
}

// NoteWebhookStays records that the plan keeps a webhook, and reports whether it is known to remove the only copy of its secret.
func (l *PlanLedger) NoteWebhookStays(id sursa.ID) bool { return l.droppedSecrets.note(id, firstHalf) }

// NoteSecretDropped records that the plan removes the only copy of a secret, and reports whether the webhook is known to stay.
func (l *PlanLedger) NoteSecretDropped(id sursa.ID) bool {
	return l.droppedSecrets.note(id, secondHalf)
}

// NoteDeleted records that the apply has deleted a webhook, and reports whether it has created another with that URL.
func (l *PlanLedger) NoteDeleted(webhookURL string) bool {
	return l.replacements.note(sursa.CanonicalURL(webhookURL), firstHalf)
}

// NoteCreated records that the apply has created a webhook, and reports whether it has deleted another with that URL.
func (l *PlanLedger) NoteCreated(webhookURL string) bool {
	return l.replacements.note(sursa.CanonicalURL(webhookURL), secondHalf)
}

// pairs holds facts that matter only together with another about the same thing.
type pairs[Key comparable] struct {
	mu    sync.Mutex
	known map[Key][2]bool
}

const (
	firstHalf = iota
	secondHalf
)

// note is true once: for the call that completes a pair.
func (p *pairs[Key]) note(key Key, half int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.known == nil {
		p.known = map[Key][2]bool{}
	}
	halves := p.known[key]
	isNews := !halves[half]
	halves[half] = true
	p.known[key] = halves
	return isNews && halves[firstHalf] && halves[secondHalf]
}
