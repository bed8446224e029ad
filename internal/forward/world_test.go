package forward_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/cli"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const receiverURL = "http://localhost:8080"

// world is a feed and a receiver, in memory and on synctest's clock. The feed is not the sandbox's,
// whose events are always dated rightly. It runs the real commands, since what they print is part of the promise.
type world struct {
	ctx      context.Context
	started  time.Time
	feed     *feed
	receiver *receiver
	stdout   io.Writer // if not with the rest of the output
}

func newWorld(ctx context.Context) *world {
	return &world{ctx: ctx, started: time.Now(), feed: &feed{}, receiver: &receiver{refuses: map[string]bool{}, staysFor: -1}}
}

type event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	Data      string    `json:"data"`
	skew      time.Duration
}

type feed struct {
	isSortedByTime, isExclusive bool
	hasOffsetCursors            bool
	perSecond                   int    // requests, in a fixed window; 0 is unlimited
	afterPage                   func() // is called once a page has been made
	eventBytes                  int

	mu              sync.Mutex
	events          []*event // oldest first
	requests, bytes int
	pauseUntil      time.Time
	second          time.Time
	inSecond        int
}

func (f *feed) publish(eventType string, skew time.Duration) *event {
	f.mu.Lock()
	defer f.mu.Unlock()
	e := &event{
		ID: fmt.Sprintf("evt_%032x", len(f.events)+1), Type: eventType, Data: strings.Repeat("x", f.eventBytes),
		CreatedAt: time.Now().Add(skew).Truncate(time.Second), skew: skew,
	}
	f.events = append(f.events, e)
	if f.isSortedByTime {
		slices.SortStableFunc(f.events, func(a, b *event) int { return a.CreatedAt.Compare(b.CreatedAt) })
	}
	return e
}

// traffic returns the requests and bytes since it was last called.
func (f *feed) traffic() (requests, bytes int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	requests, bytes, f.requests, f.bytes = f.requests, f.bytes, 0, 0
	return requests, bytes
}

func (f *feed) serve(request *http.Request) *http.Response {
	f.mu.Lock()
	defer f.mu.Unlock()
	reply := httptest.NewRecorder()
	reply.Header().Set("Date", time.Now().UTC().Format(http.TimeFormat))
	named := slices.IndexFunc(f.events, func(e *event) bool { return strings.HasSuffix(request.URL.Path, e.ID) })
	if now := time.Now().Truncate(time.Second); !now.Equal(f.second) {
		f.second, f.inSecond = now, 0
	}
	f.inSecond++
	switch {
	case f.perSecond > 0 && f.inSecond > f.perSecond:
		reply.WriteHeader(http.StatusTooManyRequests)
	case time.Now().Before(f.pauseUntil):
		reply.Header().Set("Retry-After", fmt.Sprint(int(time.Until(f.pauseUntil).Seconds())+1))
		reply.WriteHeader(http.StatusTooManyRequests)
	case named >= 0:
		_ = json.NewEncoder(reply).Encode(f.events[named])
	case strings.Contains(request.URL.Path, "evt_"):
		http.Error(reply, "{}", http.StatusNotFound)
	default:
		_ = json.NewEncoder(reply).Encode(f.page(request.URL.Query()))
	}
	f.requests, f.bytes = f.requests+1, f.bytes+reply.Body.Len()
	return reply.Result()
}

type page struct {
	Data       []*event `json:"data"`
	NextCursor *string  `json:"next_cursor"`
}

func (f *feed) page(query url.Values) page {
	since, _ := time.Parse(time.RFC3339, query.Get("created_since"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	var listed []*event
	for _, e := range slices.Backward(f.events) {
		isInTime := e.CreatedAt.After(since) || (e.CreatedAt.Equal(since) && !f.isExclusive)
		if !isInTime && f.isSortedByTime {
			break
		}
		if isInTime && sursa.TypePattern(query.Get("type")).Matches(e.Type) {
			listed = append(listed, e)
		}
	}
	start, _ := strconv.Atoi(query.Get("cursor"))
	if query.Has("cursor") && !f.hasOffsetCursors {
		start = slices.IndexFunc(listed, func(e *event) bool { return e.ID == query.Get("cursor") })
	}
	end := min(start+limit, len(listed))
	found := page{Data: append([]*event{}, listed[start:end]...)}
	if end < len(listed) && f.hasOffsetCursors {
		found.NextCursor = new(strconv.Itoa(end))
	} else if end < len(listed) {
		found.NextCursor = &listed[end].ID
	}
	return found
}

type receiver struct {
	mu        sync.Mutex
	refuses   map[string]bool
	accepted  []string
	staysFor  int // more posts, or for good if negative
	awayFor   time.Duration
	awayUntil time.Time
	script    []acc.Network // answers the next posts instead
}

func (r *receiver) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
}

func (r *receiver) refuse(id string) { r.change(func() { r.refuses[id] = true }) }

func (r *receiver) goAwayAfter(posts int, span time.Duration) {
	r.change(func() { r.staysFor, r.awayFor, r.awayUntil = posts, span, time.Time{} })
}

func (r *receiver) serve(request *http.Request) (*http.Response, error) {
	var isAway bool
	scripted := r.answer
	r.change(func() {
		if r.staysFor == 0 {
			r.awayUntil = time.Now().Add(r.awayFor)
		}
		r.staysFor--
		if isAway = time.Now().Before(r.awayUntil); !isAway && len(r.script) > 0 {
			scripted, r.script = r.script[0], r.script[1:]
		}
	})
	if isAway {
		return nil, errors.New("connection refused")
	}
	httptrace.ContextClientTrace(request.Context()).WroteHeaders()
	return scripted(request)
}

// answer has the event before it answers, so that a post which is cut short counts as accepted.
func (r *receiver) answer(request *http.Request) (*http.Response, error) {
	response := &http.Response{StatusCode: http.StatusBadRequest, Body: io.NopCloser(strings.NewReader("no title"))}
	r.change(func() {
		if id := request.Header.Get("webhook-id"); !r.refuses[id] {
			r.accepted, response.StatusCode = append(r.accepted, id), http.StatusOK
		}
	})
	return response, transport.Sleep(request.Context(), transport.SystemClock{}, 20*time.Millisecond)
}

// running is a command under way.
type running struct {
	interrupt context.CancelFunc
	exitCode  chan int
	output    *strings.Builder
}

func (w *world) start(args ...string) running {
	ctx, interrupt := context.WithCancel(w.ctx)
	r := running{interrupt, make(chan int, 1), &strings.Builder{}}
	env := map[string]string{"SURSA_ENDPOINT": "http://127.0.0.1:1", "SURSA_API_KEY": "key", "SURSA_WEBHOOK_SECRET": "whsec_a2V5"}
	app := &cli.App{
		Stdout: cmp.Or[io.Writer](w.stdout, r.output), Stderr: r.output, Getenv: func(name string) string { return env[name] }, Clock: transport.SystemClock{},
		Network: acc.Network(func(request *http.Request) (*http.Response, error) {
			if request.Method == http.MethodPost {
				return w.receiver.serve(request)
			}
			if err := transport.Sleep(request.Context(), transport.SystemClock{}, 10*time.Millisecond); err != nil {
				return nil, err
			}
			response := w.feed.serve(request)
			if w.feed.afterPage != nil {
				w.feed.afterPage()
			}
			return response, nil
		}),
	}
	go func() { r.exitCode <- app.Run(ctx, args) }()
	return r
}

// stopAfter interrupts the command, unless it ends sooner.
func (r running) stopAfter(span time.Duration) (exitCode int, output string) {
	defer r.interrupt()
	defer time.AfterFunc(span, r.interrupt).Stop()
	exitCode = <-r.exitCode
	return exitCode, r.output.String()
}
