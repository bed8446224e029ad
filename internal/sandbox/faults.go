package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
)

// Fault stands in front of a route. Calling next lets the request take effect.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Always makes a fault last until [Server.ClearFaults].
const Always = -1

// script counts API requests and holds the faults that wait for them.
type script struct {
	mu       sync.Mutex
	faults   []*scriptedFault
	requests map[Route]int
}

type scriptedFault struct {
	route Route
	times int
	fault Fault
}

// Inject makes the next requests to a route meet a fault. Earlier faults are used up first.
func (s *Server) Inject(route Route, times int, fault Fault) {
	s.script.mu.Lock()
	defer s.script.mu.Unlock()
	s.script.faults = append(s.script.faults, &scriptedFault{route, times, fault})
}

// ClearFaults removes the faults that are not used up.
func (s *Server) ClearFaults() {
	s.script.mu.Lock()
	defer s.script.mu.Unlock()
	s.script.faults = nil
}

// Requests returns the number of API requests per route since it was last called.
// The total is under [AnyRoute].
func (s *Server) Requests() map[Route]int {
	s.script.mu.Lock()
	defer s.script.mu.Unlock()
	counts := s.script.requests
	s.script.requests = nil
	return counts
}

func (s *script) wrap(route Route, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := s.take(route); fault != nil {
			fault(w, r, next)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *script) take(route Route) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.requests == nil {
		s.requests = map[Route]int{}
	}
	s.requests[route]++
	s.requests[AnyRoute]++
	for _, scripted := range s.faults {
		if scripted.times != 0 && (scripted.route == route || scripted.route == AnyRoute) {
			scripted.times--
			return scripted.fault
		}
	}
	return nil
}

func runUnseen(r *http.Request, next http.Handler) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	next.ServeHTTP(recorder, r)
	return recorder
}

// Pass is no fault. It spares some requests a fault that is injected after it.
func Pass(w http.ResponseWriter, r *http.Request, next http.Handler) { next.ServeHTTP(w, r) }

// LoseReply lets the request take effect and then drops the connection.
func LoseReply(_ http.ResponseWriter, r *http.Request, next http.Handler) {
	runUnseen(r, next)
	panic(http.ErrAbortHandler)
}

// CutBody lets the request take effect and sends half of the reply.
func CutBody(w http.ResponseWriter, r *http.Request, next http.Handler) {
	recorded := runUnseen(r, next)
	w.Header().Set("Content-Length", strconv.Itoa(recorded.Body.Len()))
	w.WriteHeader(recorded.Code)
	_, _ = w.Write(recorded.Body.Bytes()[:recorded.Body.Len()/2])
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body) // net/http notices a closed connection only after the body
	<-r.Context().Done()
}

// Status answers with an API error, and with a Retry-After header unless retryAfter is empty.
// With [Variations.StoreErrors], a 500 is stored under the request's idempotency key.
func Status(status int, retryAfter string) Fault {
	injected := failure(status, "injected", "injected fault")
	injected.retryAfter = retryAfter
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if status == http.StatusInternalServerError && r.Context().Value(storesErrors{}) == true {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), scriptedFailure{}, injected)))
			return
		}
		injected.write(w)
	}
}

// Keys of a request's context.
type (
	storesErrors    struct{}
	scriptedFailure struct{}
)

func failIfScripted(next handler) handler {
	return func(c call) reply {
		if scripted, found := c.Context().Value(scriptedFailure{}).(reply); found {
			return scripted
		}
		return next(c)
	}
}

// Redirect sends the client to another location.
func Redirect(location string) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, location, http.StatusTemporaryRedirect)
	}
}

// ProxyPage answers with HTML, as a proxy in front of the API would.
func ProxyPage(status int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<html><body><h1>"+http.StatusText(status)+"</h1></body></html>")
	}
}

// Object is a JSON object whose values are left encoded.
type Object = map[string]json.RawMessage

// EditReply lets the request take effect and changes its reply: each row of a page, or else the whole object.
func EditReply(edit func(Object)) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		recorded := runUnseen(r, next)
		body := recorded.Body.Bytes()
		var object Object
		var rows []Object
		if json.Unmarshal(body, &object) == nil {
			if bytes.HasPrefix(object["data"], []byte("[")) && json.Unmarshal(object["data"], &rows) == nil {
				for _, row := range rows {
					edit(row)
				}
				object["data"] = encode(rows)
			} else {
				edit(object)
			}
			body = encode(object)
		}
		maps.Copy(w.Header(), recorded.Header())
		w.WriteHeader(recorded.Code)
		_, _ = w.Write(body)
	}
}

// EditRequest changes a request's JSON body before the sandbox sees it.
func EditRequest(edit func(Object)) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		var object Object
		if json.NewDecoder(r.Body).Decode(&object) == nil {
			edit(object)
			r.Body = io.NopCloser(bytes.NewReader(encode(object)))
		}
		next.ServeHTTP(w, r)
	}
}
