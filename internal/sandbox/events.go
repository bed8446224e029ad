package sandbox

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"sort"
	"strings"
	"time"
)

const (
	feedRetention = 30 * 24 * time.Hour

	// Past this budget the oldest events go early, and their deliveries with them.
	feedBudgetBytes = 256 << 20
	bytesPerRecord  = 1 << 10 // an event without its data, or a delivery with its attempts
)

type feed struct {
	events []*event // oldest first
	byID   map[string]*event
	bytes  int
	budget int
}

type event struct {
	record
	at         time.Time // exactly; the wire has whole seconds, as the example in Sursa's guide does
	wire       wireEvent
	deliveries []*delivery
}

func (e *event) size() int {
	return len(e.wire.Type) + len(e.wire.Object) + len(e.wire.Data) + bytesPerRecord*(1+len(e.deliveries))
}

type wireEvent struct {
	ID         string          `json:"id"`
	Type       string          `json:"type"`
	CreatedAt  time.Time       `json:"created_at"`
	OrgID      int64           `json:"org_id"`
	APIVersion string          `json:"api_version"`
	Object     json.RawMessage `json:"object"`
	Data       json.RawMessage `json:"data,omitempty"`
}

// Event is what a caller publishes. Object and Data have defaults.
type Event struct {
	Type   string          `json:"type"`
	Object json.RawMessage `json:"object"`
	Data   json.RawMessage `json:"data"`
}

func (o *Organisation) newEvent(given Event) *event {
	kind, _, _ := strings.Cut(given.Type, ".")
	if given.Object == nil {
		given.Object = fmt.Appendf(nil, `{"type":%q,"id":"c1"}`, kind)
	}
	if given.Data == nil { // in the shape of Sursa's own example
		var object struct{ ID json.RawMessage }
		_ = json.Unmarshal(given.Object, &object) // without an id, that in the data is null
		given.Data, _ = json.Marshal(map[string]map[string]json.RawMessage{kind: {"id": object.ID}})
	}
	id := make([]byte, 16)
	rand.Read(id)
	now := o.server.now()
	return &event{record: record{o.server.nextSerial()}, at: now, wire: wireEvent{
		ID: "evt_" + hex.EncodeToString(id), Type: given.Type, CreatedAt: now.Truncate(time.Second),
		OrgID: o.id, APIVersion: "1.60.0", Object: given.Object, Data: given.Data,
	}}
}

// Publish adds an event to the feed, queues it for its subscribers and returns its id.
func (o *Organisation) Publish(given Event) string { return o.publish(given).ID }

func (o *Organisation) publish(given Event) wireEvent {
	s := o.server
	s.mu.Lock()
	defer s.mu.Unlock()
	e := o.newEvent(given)
	for _, w := range o.webhooks {
		if slices.Contains(w.events, given.Type) && w.status != statusDisabled && !w.deleted {
			s.enqueue(s.addDelivery(w, e, e.wire.CreatedAt))
		}
	}
	o.feed.events = append(o.feed.events, e)
	o.feed.byID[e.wire.ID] = e
	o.feed.bytes += e.size()
	s.expireEvents()
	return e.wire
}

func typeMatches(pattern, eventType string) bool {
	matched, err := path.Match(pattern, eventType)
	return err == nil && matched
}

func (s *Server) expireEvents() {
	for _, o := range s.organisations {
		for w := range o.feed.expire(s.now().Add(-feedRetention)) {
			s.dispatch(w) // the delivery that it waited for may be gone
		}
	}
}

// expire returns the webhooks that lost a queued delivery.
func (f *feed) expire(cutoff time.Time) map[*webhook]bool {
	affected := map[*webhook]bool{}
	for len(f.events) > 0 {
		oldest := f.events[0]
		if f.bytes <= f.budget && !oldest.wire.CreatedAt.Before(cutoff) {
			break
		}
		f.events[0] = nil
		f.events = f.events[1:]
		f.bytes -= oldest.size()
		delete(f.byID, oldest.wire.ID)
		for _, d := range oldest.deliveries {
			if d.queued {
				affected[d.webhook] = true
			}
			d.webhook.drop(d)
		}
	}
	return affected
}

func (s *Server) publishEvent(c call) reply {
	var given Event
	if err := c.decode(&given); err != nil {
		return invalid("", err.Error())
	}
	given.Type = strings.TrimSpace(given.Type)
	if !eventName.MatchString(given.Type) {
		return invalid("type", notAnEventName(given.Type))
	}
	var object struct {
		Type string          `json:"type"`
		ID   json.RawMessage `json:"id"`
	}
	if given.Object != nil && (json.Unmarshal(given.Object, &object) != nil || object.ID == nil || strings.ContainsAny(string(object.ID[:1]), "{[tf")) {
		return invalid("object", `object must look like {"type": "card", "id": 42}`)
	}
	return reply{status: http.StatusCreated, body: encode(c.org.publish(given))}
}

func (s *Server) listEvents(c call) reply {
	query := c.URL.Query()
	var since time.Time
	if query.Has("created_since") {
		var err error
		if since, err = time.Parse(time.RFC3339, query.Get("created_since")); err != nil {
			return invalid("created_since", "created_since must be an RFC 3339 time")
		}
	}
	if s.options.ExclusiveSince {
		since = since.Add(time.Nanosecond)
	}
	pattern := query.Get("type")
	events := c.org.feed.events
	horizon := s.readHorizon()
	first := sort.Search(len(events), func(i int) bool { return !events[i].wire.CreatedAt.Before(since) })
	return page(s, c, events[first:], func(e *event) *wireEvent {
		if e.at.After(horizon) {
			return nil
		}
		if pattern != "" && !typeMatches(pattern, e.wire.Type) {
			return nil
		}
		return &e.wire
	})
}

func (s *Server) readEvent(c call) reply {
	e := c.org.feed.byID[c.PathValue("id")]
	if e == nil {
		return notFound("event")
	}
	return ok(e.wire)
}
