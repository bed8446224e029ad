package inventory

import (
	"maps"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// A run's own writes are newer than anything that a lagging read shows, so the list keeps them.

// noteAction keeps the list from standing in for a read of the webhook, but leaves its settings known.
func (l *sharedList) noteAction(id sursa.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.touched[id] = true
}

// noteSettings keeps the result of a create or an update, which a lagging list would not show yet.
func (l *sharedList) noteSettings(webhook sursa.Webhook, isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.written[webhook.ID], l.touched[webhook.ID] = true, true
	l.created[webhook.ID] = l.created[webhook.ID] || isNew
	l.put(webhook)
}

func (l *sharedList) noteDeletion(id sursa.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.written[id], l.touched[id] = true, true
	delete(l.known, id)
}

// Created returns a webhook as this run last saw it, and tells whether this run has registered it.
func (inv *Inventory) Created(id sursa.ID) (sursa.Webhook, bool) {
	l := inv.list
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.known[id], l.created[id]
}

// withOwnWrites returns webhooks as they were read, corrected by what this run has created, changed and deleted.
func (l *sharedList) withOwnWrites(read []sursa.Webhook) []sursa.Webhook {
	l.mu.Lock()
	defer l.mu.Unlock()
	unread := maps.Clone(l.written)
	corrected := make([]sursa.Webhook, 0, len(read))
	for _, webhook := range read {
		delete(unread, webhook.ID)
		if l.written[webhook.ID] {
			own, exists := l.known[webhook.ID]
			if !exists {
				continue
			}
			webhook.Settings = own.Settings
			webhook.SandboxReceiverURL = own.SandboxReceiverURL
		}
		corrected = append(corrected, webhook)
	}
	for id := range unread {
		if own, exists := l.known[id]; exists && l.created[id] {
			corrected = append(corrected, own)
		}
	}
	return corrected
}
