package sandbox

import (
	"net/http"
	"net/url"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

const sinkPath = "/_sandbox/sink/"

// receiverURL is where a webhook's receiver is while the sandbox stands in for Sursa: at its forward, or else at the sink.
func (s *Server) receiverURL(c call, id wireID, registered *url.URL) string {
	if forwarded := s.forwardTarget(registered); forwarded != nil {
		return forwarded.String()
	}
	sink := url.URL{Scheme: "http", Host: c.Host, Path: sinkPath + string(id)}
	if c.TLS != nil {
		sink.Scheme = "https"
	}
	return sink.String()
}

// sink plays a receiver that always holds its webhook's current secret, and no other.
func (s *Server) sink(c call) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, o := range s.organisations {
		w := o.webhookByID[c.PathValue("id")]
		if w == nil || w.deleted {
			continue
		}
		keyring, err := verify.NewKeyring(w.secret)
		if err == nil {
			err = keyring.Verify(c.Header, c.body, time.Now())
		}
		if err != nil {
			return failure(http.StatusUnauthorized, "bad_signature", err.Error())
		}
		return reply{status: http.StatusNoContent}
	}
	return notFound("webhook")
}
