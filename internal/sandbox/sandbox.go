// Package sandbox is an in-memory stand-in for Sursa's webhook API, delivery included.
//
// It implements what Sursa documents and what this project assumes. Where neither says
// anything it is awkward on purpose: it reorders events, respells URLs and adds fields.
// It shares no types with the API client, so that each can catch the other's mistakes.
//
// [New] returns an [http.Handler]. Tests move its time with [Server.Advance] and break
// it with [Server.Inject]. [Run] is the sandbox subcommand.
package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/url"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Options configure a [Server]. The zero value is usable.
type Options struct {
	APIKey    string              // random if empty
	Forward   map[string]*url.URL // lower-case webhook host → where its deliveries go
	Latency   time.Duration       // added to every API request
	RateLimit int                 // API requests per second; 0 is unlimited
	Log       io.Writer           // gets a line per delivery attempt
	Transport http.RoundTripper   // carries forwarded deliveries

	FirstID int64 // ids count up from here; 1001 if zero

	// The variations that the API assumptions leave open.
	StringIDs          bool
	OmitRotationFields bool
	OmitList           bool
}

// Server is one Sursa organisation.
type Server struct {
	options   Options
	log       *log.Logger
	limiter   *rate.Limiter
	mux       *http.ServeMux // routes behind authentication, faults and limits
	adminMux  *http.ServeMux // the same routes with nothing in front
	replays   replays
	script    script
	lifetime  context.Context
	shutDown  context.CancelFunc
	advancing sync.Mutex

	mu          sync.Mutex
	idle        sync.Cond // signalled when an attempt ends
	inFlight    int
	clockOffset time.Duration
	lastSerial  int64
	webhooks    []*webhook // oldest first
	webhookByID map[string]*webhook
	feed        feed
}

// New returns an empty sandbox. Call [Server.Close] when done.
func New(options Options) *Server {
	if options.APIKey == "" {
		options.APIKey = "sandbox_" + rand.Text()
	}
	if options.Log == nil {
		options.Log = io.Discard
	}
	if options.Transport == nil {
		options.Transport = &http.Transport{IdleConnTimeout: time.Minute}
	}
	s := &Server{
		options:     options,
		log:         log.New(options.Log, "", 0),
		limiter:     rate.NewLimiter(rate.Inf, 0),
		lastSerial:  cmp.Or(options.FirstID, 1001) - 1,
		webhookByID: map[string]*webhook{},
		feed:        feed{byID: map[string]*event{}, budget: feedBudgetBytes},
	}
	if options.RateLimit > 0 {
		s.limiter = rate.NewLimiter(rate.Limit(options.RateLimit), options.RateLimit)
	}
	s.idle.L = &s.mu
	s.lifetime, s.shutDown = context.WithCancel(context.Background())
	s.registerRoutes()
	return s
}

// APIKey returns the only key that the sandbox accepts.
func (s *Server) APIKey() string { return s.options.APIKey }

// Close abandons deliveries and releases hanging requests.
func (s *Server) Close() {
	s.shutDown()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, w := range s.webhooks {
		w.stopTimer()
	}
	s.awaitIdle()
}

// nextSerial orders everything that the sandbox creates.
func (s *Server) nextSerial() int64 {
	s.lastSerial++
	return s.lastSerial
}
