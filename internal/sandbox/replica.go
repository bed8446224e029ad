package sandbox

import (
	"slices"
	"time"
)

// version is a webhook as it was from some time on.
type version struct {
	since time.Time
	condition
}

// replicate records a webhook's present condition, which reads show once the lag has passed.
func (s *Server) replicate(w *webhook) {
	w.versions = append(w.versions, version{s.now(), w.condition})
	horizon := s.readHorizon()
	for len(w.versions) > 1 && !w.versions[1].since.After(horizon) {
		w.versions = w.versions[1:]
	}
}

// visible returns the condition that a call sees, or nil if for that call the webhook does not exist.
func (s *Server) visible(c call, w *webhook) *condition {
	seen := &w.condition
	if c.isRead() && s.options.LaggingReads {
		seen = w.versionAt(s.readHorizon())
	}
	if seen == nil || seen.deleted {
		return nil
	}
	return seen
}

func (w *webhook) versionAt(at time.Time) *condition {
	for _, v := range slices.Backward(w.versions) {
		if !v.since.After(at) {
			return &v.condition
		}
	}
	return nil
}

// purge forgets the webhooks whose deletion has reached the replica.
func (s *Server) purge(o *Organisation) {
	horizon := s.readHorizon()
	o.webhooks = slices.DeleteFunc(o.webhooks, func(w *webhook) bool {
		forgotten := w.deleted && !w.versions[len(w.versions)-1].since.After(horizon)
		if forgotten {
			delete(o.webhookByID, string(w.id))
		}
		return forgotten
	})
}
