package sandbox

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"
)

// Organisation is one customer of Sursa. It sees nothing of the others.
type Organisation struct {
	server *Server
	id     int64
	apiKey string

	replays     replays
	webhooks    []*webhook // oldest first; a deleted one stays while reads may still show it
	webhookByID map[string]*webhook
	feed        feed
}

// AddOrganisation returns a new, empty organisation.
func (s *Server) AddOrganisation() *Organisation { return s.addOrganisation(newAPIKey()) }

func (s *Server) addOrganisation(apiKey string) *Organisation {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := &Organisation{
		server:      s,
		id:          s.options.FirstOrgID + int64(len(s.organisations)),
		apiKey:      apiKey,
		webhookByID: map[string]*webhook{},
		feed:        feed{byID: map[string]*event{}, budget: cmp.Or(s.options.FeedBytes, feedBudgetBytes)},
	}
	s.organisations = append(s.organisations, o)
	s.byAPIKey[apiKey] = o
	return o
}

func newAPIKey() string { return "sandbox_" + rand.Text() }

// APIKey returns the organisation's first key.
func (o *Organisation) APIKey() string { return o.apiKey }

// AddAPIKey returns one more key of the organisation.
func (o *Organisation) AddAPIKey() string {
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	key := newAPIKey()
	o.server.byAPIKey[key] = o
	return key
}

// Webhook is what a test can see of a webhook, including what the API never shows again.
type Webhook struct {
	ID, URL, Description, Payload, Status string
	Events                                []string
	Secrets                               []string // those that sign now, newest first
	Rotations                             int
}

// Webhooks returns every webhook, oldest first.
func (o *Organisation) Webhooks() []Webhook {
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	all := []Webhook{}
	for _, w := range o.webhooks {
		if w.deleted {
			continue
		}
		all = append(all, Webhook{
			ID: string(w.id), URL: w.url.String(), Description: w.description, Payload: w.payload, Status: w.status,
			Events: slices.Sorted(slices.Values(w.events)), Secrets: w.validSecrets(o.server.now()), Rotations: w.rotations,
		})
	}
	return all
}

// OverlapEnd returns when a webhook's previous secret stops signing, or stopped.
func (o *Organisation) OverlapEnd(id string) time.Time {
	o.server.mu.Lock()
	defer o.server.mu.Unlock()
	return o.webhookByID[id].previousExpires
}
