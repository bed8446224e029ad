package sandbox

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
)

// Route names an API call, for [Server.Inject] and [Server.Requests].
type Route string

// The API's routes. AnyRoute stands for all of them.
const (
	AnyRoute       Route = ""
	CreateWebhook  Route = "POST /v1/webhooks"
	ListWebhooks   Route = "GET /v1/webhooks"
	ReadWebhook    Route = "GET /v1/webhooks/{id}"
	UpdateWebhook  Route = "PATCH /v1/webhooks/{id}"
	DeleteWebhook  Route = "DELETE /v1/webhooks/{id}"
	RotateSecret   Route = "POST /v1/webhooks/{id}/rotate-secret"
	RevokeSecret   Route = "POST /v1/webhooks/{id}/revoke-previous-secret"
	TestWebhook    Route = "POST /v1/webhooks/{id}/test"
	ResumeWebhook  Route = "POST /v1/webhooks/{id}/resume"
	ListDeliveries Route = "GET /v1/webhooks/{id}/deliveries"
	Redeliver      Route = "POST /v1/webhooks/{id}/deliveries/{delivery}/redeliver"
	ListEvents     Route = "GET /v1/webhook-events"
	ReadEvent      Route = "GET /v1/webhook-events/{id}"

	unknownRoute Route = "/"
)

const maxRequestBytes = 1 << 20

type handler func(call) reply

func (s *Server) registerRoutes() {
	api := map[Route]handler{
		CreateWebhook:  s.createWebhook,
		ListWebhooks:   s.listWebhooks,
		ReadWebhook:    s.onWebhook(s.readWebhook),
		UpdateWebhook:  s.onWebhook(s.updateWebhook),
		DeleteWebhook:  s.onWebhook(s.deleteWebhook),
		RotateSecret:   s.onWebhook(s.rotateSecret),
		RevokeSecret:   s.onWebhook(s.revokeSecret),
		TestWebhook:    s.onWebhook(s.testWebhook),
		ResumeWebhook:  s.onWebhook(s.resumeWebhook),
		ListDeliveries: s.onWebhook(s.listDeliveries),
		Redeliver:      s.onWebhook(s.redeliver),
		ListEvents:     s.listEvents,
		ReadEvent:      s.readEvent,
		unknownRoute:   func(call) reply { return notFound("route") },
	}
	if s.options.OmitList {
		api[ListWebhooks] = api[unknownRoute]
	}
	s.mux = http.NewServeMux()
	s.adminMux = http.NewServeMux()
	for route, handle := range api {
		s.adminMux.Handle(string(route), serve(s.asAdmin(s.locked(handle))))
		guarded := s.authenticated(s.throttled(s.locked(s.idempotent(failIfScripted(handle)))))
		s.mux.Handle(string(route), s.script.wrap(route, serve(guarded)))
	}
	s.mux.Handle("POST /_sandbox/events", serve(s.authenticated(s.publishEvent)))
	s.mux.Handle("POST "+sinkPath+"{id}", serve(s.sink))
	s.mux.Handle("POST /_sandbox/clock", serve(s.authenticated(s.advanceClock)))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Request-Id", "req_"+rand.Text())
	w.Header().Set("Date", s.Now().Format(http.TimeFormat))
	// Some CDNs do this. A length of -1 is a body of unknown length.
	if r.ContentLength != 0 && (r.Method == http.MethodGet || r.Method == http.MethodDelete) {
		failure(http.StatusForbidden, "unexpected_body", "a "+r.Method+" must not announce a body").write(w)
		return
	}
	s.mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), storesErrors{}, s.options.StoreErrors)))
}

// Admin makes an API call as the first organisation's admin pages would: uncounted and past any fault.
func (s *Server) Admin(method, path, body string) (status int, replyBody []byte) {
	recorder := httptest.NewRecorder()
	s.adminMux.ServeHTTP(recorder, httptest.NewRequestWithContext(s.lifetime, method, path, strings.NewReader(body)))
	return recorder.Code, recorder.Body.Bytes()
}

// serve is the one place where requests are read and replies written.
func serve(handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if err != nil {
			message := fmt.Sprintf("the body must be complete and at most %d bytes", maxRequestBytes)
			failure(http.StatusRequestEntityTooLarge, "body_too_large", message).write(w)
			return
		}
		handle(call{Request: r, body: body}).write(w)
	})
}

func (s *Server) asAdmin(next handler) handler {
	return func(c call) reply {
		c.org = s.Organisation
		c.isAdmin = true
		return next(c)
	}
}

func (s *Server) authenticated(next handler) handler {
	return func(c call) reply {
		key, isBearer := strings.CutPrefix(c.Header.Get("Authorization"), "Bearer ")
		s.mu.Lock()
		c.org = s.byAPIKey[key]
		s.mu.Unlock()
		if !isBearer || c.org == nil {
			return failure(http.StatusUnauthorized, "unauthorized", "the API key is missing or is not the one that this sandbox printed when it started")
		}
		return next(c)
	}
}

func (s *Server) locked(next handler) handler {
	return func(c call) reply {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.expireEvents()
		return next(c)
	}
}

func (s *Server) onWebhook(next func(call, *webhook) reply) handler {
	return func(c call) reply {
		w := c.org.webhookByID[c.PathValue("id")]
		if w == nil || s.visible(c, w) == nil {
			return notFound("webhook")
		}
		if !c.isRead() && !c.isAdmin && w.missesWrite && s.now().Sub(w.createdAt) < ReplicaLag {
			w.missesWrite = false
			return notFound("webhook")
		}
		if !c.isRead() {
			defer s.replicate(w)
		}
		return next(c, w)
	}
}
