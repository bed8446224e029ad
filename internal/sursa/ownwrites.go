package sursa

import "maps"

// A client's own writes are newer than anything that a lagging read shows, so the directory keeps them.

// noteAction outdates what a later read may be served, but leaves the webhook's settings known.
func (d *directory) noteAction(id ID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.outdated[id] = true
}

// noteSettings keeps the result of a create or an update, which a lagging list would not show yet.
func (d *directory) noteSettings(webhook Webhook, isNew bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written[webhook.ID], d.outdated[webhook.ID] = true, true
	d.created[webhook.ID] = d.created[webhook.ID] || isNew
	d.put(webhook)
}

func (d *directory) noteDeletion(id ID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written[id], d.outdated[id] = true, true
	delete(d.known, id)
}

// Created returns a webhook that this client has registered, as it was then.
func (c *Client) Created(id ID) (Webhook, bool) {
	d := c.directory
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.known[id], d.created[id]
}

// withOwnWrites returns webhooks as they were read, corrected by what this client has created, changed and deleted.
func (d *directory) withOwnWrites(read []Webhook) []Webhook {
	d.mu.Lock()
	defer d.mu.Unlock()
	unread := maps.Clone(d.written)
	corrected := make([]Webhook, 0, len(read))
	for _, webhook := range read {
		delete(unread, webhook.ID)
		if d.written[webhook.ID] {
			own, exists := d.known[webhook.ID]
			if !exists {
				continue
			}
			webhook.Settings = own.Settings
		}
		corrected = append(corrected, webhook)
	}
	for id := range unread {
		if own, exists := d.known[id]; exists && d.created[id] {
			corrected = append(corrected, own)
		}
	}
	return corrected
}
