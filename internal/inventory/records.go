package inventory

import (
	"slices"
	"sync"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// record is all that this run knows of one webhook.
type record struct {
	webhook      sursa.Webhook // the newest read, or the reply to a create; zero if there is neither
	canonicalURL string        // of the webhook, once a search has needed it

	// What this run has done to it.
	created           *sursa.Webhook // as Sursa registered it
	wasDeleted        bool
	wasWritten        bool      // in any way, so that no earlier read stands in for a new one
	settingsWrittenAt time.Time // on the local clock
}

// isAheadOf tells whether this run's settings are newer than a read at a local time. Reads lag, so that holds for a while after the write.
func (r *record) isAheadOf(readAt time.Time) bool {
	return !r.settingsWrittenAt.IsZero() && readAt.Sub(r.settingsWrittenAt) <= sursa.ReadLag
}

func (r *record) withOwnSettings(read sursa.Webhook) sursa.Webhook {
	if r.isAheadOf(read.ReadAt) {
		read.Settings = r.webhook.Settings
		read.SandboxReceiverURL = r.webhook.SandboxReceiverURL
	}
	return read
}

func (r *record) set(webhook sursa.Webhook) {
	if webhook.URL != r.webhook.URL {
		r.canonicalURL = ""
	}
	r.webhook = webhook
}

// records is safe for concurrent use.
type records struct {
	mu   sync.Mutex
	byID map[sursa.ID]*record
}

func (rs *records) change(id sursa.ID, edit func(*record)) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.byID[id] == nil {
		rs.byID[id] = &record{}
	}
	edit(rs.byID[id])
}

// of returns a copy, which is the zero value for a webhook that this run has not met.
func (rs *records) of(id sursa.ID) record {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r := rs.byID[id]; r != nil {
		return *r
	}
	return record{}
}

// noteRead keeps a read, unless a newer one has come first.
func (rs *records) noteRead(read sursa.Webhook) {
	rs.change(read.ID, func(r *record) {
		if !read.ReadAt.Before(r.webhook.ReadAt) {
			r.set(r.withOwnSettings(read))
		}
	})
}

func (rs *records) noteWrite(id sursa.ID) {
	rs.change(id, func(r *record) { r.wasWritten = true })
}

// noteSettings keeps the result of a create or an update, which a lagging read would not show yet.
func (rs *records) noteSettings(written sursa.Webhook, at time.Time) {
	rs.change(written.ID, func(r *record) {
		r.set(written)
		r.wasWritten = true
		r.settingsWrittenAt = at
	})
}

func (rs *records) noteCreation(created sursa.Webhook, at time.Time) {
	rs.noteSettings(created, at)
	rs.change(created.ID, func(r *record) { r.created = &created })
}

func (rs *records) noteDeletion(id sursa.ID) {
	rs.change(id, func(r *record) { r.wasDeleted = true })
}

// readSince returns a read from a local time on, if one can stand in for a new read.
func (rs *records) readSince(id sursa.ID, oldest time.Time) (sursa.Webhook, bool) {
	r := rs.of(id)
	return r.webhook, r.webhook.ID != "" && !r.wasWritten && !r.webhook.ReadAt.Before(oldest)
}

// corrected returns a read with this run's settings, and whether this run has left the webhook in existence.
func (rs *records) corrected(read sursa.Webhook) (webhook sursa.Webhook, exists bool) {
	r := rs.of(read.ID)
	return r.withOwnSettings(read), !r.wasDeleted
}

// existing returns the matching webhooks, oldest first, that a list which began at a local time has shown, or was too early to show.
func (rs *records) existing(listBegan time.Time, matches func(*record) bool) []sursa.Webhook {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	found := []sursa.Webhook{}
	for _, r := range rs.byID {
		wasListed := r.webhook.ID != "" && !r.webhook.ReadAt.Before(listBegan)
		isTooNew := r.isAheadOf(listBegan)
		if (wasListed || isTooNew) && !r.wasDeleted && matches(r) {
			found = append(found, r.webhook)
		}
	}
	slices.SortFunc(found, sursa.OldestFirst)
	return found
}

// hasURL matches any spelling of a URL.
func hasURL(webhookURL string) func(*record) bool {
	wanted := sursa.CanonicalURL(webhookURL)
	return func(r *record) bool {
		if r.canonicalURL == "" {
			r.canonicalURL = sursa.CanonicalURL(r.webhook.URL)
		}
		return r.canonicalURL == wanted
	}
}

// Created returns a webhook as this run registered it, if it did.
func (inv *Inventory) Created(id sursa.ID) (sursa.Webhook, bool) {
	if created := inv.records.of(id).created; created != nil {
		return *created, true
	}
	return sursa.Webhook{}, false
}
