// Package sandbox is an in-memory stand-in for Sursa's webhook API, delivery included.
//
// It implements what Sursa documents and what this project assumes. Where neither says
// anything it is awkward on purpose: it reorders events, respells URLs and adds fields.
// It shares no types with the API client, so that each can catch the other's mistakes.
//
// [New] returns an [http.Handler]. Tests move its time with [Server.Advance] and break
// it with [Server.Inject]. [Variations] make it one of the other servers that fit the assumptions.
package sandbox

import (
	"cmp"
	"context"
	"io"
	"log"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// Options configure a [Server]. The zero value is usable.
type Options struct {
	APIKey    string              // random if empty
	Forward   map[string]*url.URL // lower-case webhook host → where its deliveries go
	Latency   time.Duration       // added to every API request
	RateLimit int                 // API requests per second; 0 is unlimited
	Log       io.Writer           // gets a line per delivery attempt
	Transport http.RoundTripper   // carries forwarded deliveries

	RateWindow time.Duration // takes the place of the second in RateLimit
	FeedBytes  int           // what events and deliveries may take before the oldest go early; 256 MiB if zero
	Lag        time.Duration // of [Variations.LaggingReads]; [ReplicaLag] if zero

	FirstID    int64     // ids count up from here; 1001 if zero
	FirstOrgID int64     // and those of organisations from here; 1 if zero
	Start      time.Time // what the clock shows at first; the real time if zero

	Variations
}

// Server is a Sursa with one organisation, to which [Server.AddOrganisation] adds others.
type Server struct {
	*Organisation

	options   Options
	log       *log.Logger
	limit     *rateLimit
	mux       *http.ServeMux // routes behind authentication, faults and limits
	adminMux  *http.ServeMux // the same routes with nothing in front
	script    script
	lifetime  context.Context
	shutDown  context.CancelFunc
	advancing *semaphore.Weighted

	mu            sync.Mutex
	idle          sync.Cond // signalled when an attempt ends
	inFlight      int
	waiting       schedule
	alarm         *time.Timer
	clockOffset   time.Duration
	lastSerial    int64
	organisations []*Organisation
	byAPIKey      map[string]*Organisation
}

// New returns an empty sandbox. Call [Server.Close] when done.
func New(options Options) *Server {
	options.FirstOrgID = cmp.Or(options.FirstOrgID, 1)
	if options.Log == nil {
		options.Log = io.Discard
	}
	if options.Transport == nil {
		options.Transport = &http.Transport{IdleConnTimeout: time.Minute}
	}
	s := &Server{
		options:    options,
		log:        log.New(options.Log, "", 0),
		limit:      newRateLimit(options),
		advancing:  semaphore.NewWeighted(1),
		lastSerial: cmp.Or(options.FirstID, 1001) - 1,
		byAPIKey:   map[string]*Organisation{},
	}
	if !options.Start.IsZero() {
		s.clockOffset = time.Until(options.Start)
	}
	s.idle.L = &s.mu
	s.lifetime, s.shutDown = context.WithCancel(context.Background())
	s.Organisation = s.addOrganisation(cmp.Or(options.APIKey, newAPIKey()))
	s.registerRoutes()
	return s
}

// Close abandons deliveries.
func (s *Server) Close() {
	s.shutDown()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setAlarm()
	s.awaitIdle(context.Background())
}

// nextSerial orders everything that the sandbox creates.
func (s *Server) nextSerial() int64 {
	s.lastSerial++
	return s.lastSerial
}
