package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// Verdict is what a check found.
type Verdict string

// The verdicts.
const (
	Holds     Verdict = "holds"
	Broken    Verdict = "BROKEN"
	Absent    Verdict = "absent" // an optional assumption that the provider can do without
	Unchecked Verdict = "unchecked"
)

// Result is the verdict on one assumption. It holds no secret.
type Result struct {
	Name    string
	Verdict Verdict
	Note    string
}

// probe runs one check. Its first conclusion stands, and from then on it sends nothing.
type probe struct {
	Target
	ctx        context.Context
	isPatient  bool // it lets Sursa catch up with each of its writes
	hasWritten bool
	result     Result
	created    []string // paths
	leftovers  []string // what the user has to clean up
}

// Run checks every assumption, and tells starting of each.
func Run(ctx context.Context, target Target, starting func(name string)) []Result {
	var results []Result
	for _, c := range checks {
		starting(c.name)
		results = append(results, c.runOn(ctx, target)...)
	}
	return results
}

// runOn gives a check that fails a second, patient run, since reads may lag.
func (c check) runOn(ctx context.Context, target Target) []Result {
	var result Result
	var leftovers []Result
	for _, isPatient := range []bool{false, true} {
		p := &probe{Target: target, ctx: ctx, isPatient: isPatient, result: Result{Name: c.name}}
		c.run(p)
		p.conclude(Holds, "%s", c.blindSpot)
		p.cleanUp()
		result = p.result
		for _, note := range p.leftovers {
			leftovers = append(leftovers, Result{"clean-up", Broken, note})
		}
		if result.Verdict != Broken || len(leftovers) > 0 {
			break
		}
	}
	return append([]Result{result}, leftovers...)
}

func (p *probe) cleanUp() {
	for _, path := range p.created {
		cleaner := &probe{Target: p.Target, ctx: context.WithoutCancel(p.ctx)}
		// Deleting is itself an assumption, so the documented call has to confirm it.
		isGone := func() bool { return cleaner.send("GET", path+"/deliveries", "", "").status == http.StatusNotFound }
		cleaner.send("DELETE", path, "", "")
		if isGone() {
			continue
		}
		// Either the webhook or its deletion may not have reached every server yet.
		cleaner.wait(sursa.ReadLag)
		cleaner.send("DELETE", path, "", "")
		cleaner.wait(sursa.ReadLag)
		if !isGone() {
			p.leftovers = append(p.leftovers, "delete "+path+" by hand")
		}
	}
}

func (p *probe) wait(span time.Duration) {
	if p.result.Verdict == "" && transport.Sleep(p.ctx, p.Clock, span) != nil {
		p.conclude(Unchecked, "interrupted")
	}
}

func (p *probe) conclude(v Verdict, format string, args ...any) {
	if p.result.Verdict == "" {
		p.result.Verdict = v
		p.result.Note = fmt.Sprintf(format, args...)
	}
}

func (p *probe) expect(condition bool, format string, args ...any) {
	if !condition {
		p.conclude(Broken, format, args...)
	}
}

type reply struct {
	status int
	header http.Header
	body   object
}

// send makes a request, and waits out a rate limit. An empty key is a random one.
func (p *probe) send(method, path, body, key string) reply {
	if p.ctx.Err() != nil {
		p.conclude(Unchecked, "interrupted")
	}
	if p.isPatient && p.hasWritten {
		p.wait(sursa.ReadLag)
	}
	p.hasWritten = method != http.MethodGet
	for tries := 1; p.result.Verdict == ""; tries++ {
		got, err := p.sendOnce(method, path, body, cmp.Or(key, uuid.NewString()))
		p.expect(err == nil, "%s %s failed: %v", method, path, err)
		if got.status != http.StatusTooManyRequests {
			return got
		}
		seconds, err := strconv.Atoi(got.header.Get("Retry-After"))
		if err != nil || seconds > 60 || tries == 5 {
			return got
		}
		p.wait(time.Duration(seconds) * time.Second)
	}
	return reply{}
}

// sendOnce outlives an interrupt, so that no webhook is created without its id being learnt.
func (p *probe) sendOnce(method, path, body, key string) (reply, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.ctx), 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, p.Endpoint+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+p.APIKey)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPost {
		request.Header.Set("Idempotency-Key", key)
	}
	response, err := http.DefaultTransport.RoundTrip(request) // follows no redirect
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	got := reply{status: response.StatusCode, header: response.Header}
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<20)).Decode(&got.body) // checks notice the missing fields
	return got, nil
}

// succeed makes a request that must answer 2xx.
func (p *probe) succeed(method, path, body string) object {
	got := p.send(method, path, body, "")
	p.expect(got.status/100 == 2, "%s %s answered %d", method, path, got.status)
	return got.body
}

// readPage returns the first page from a cursor on that has rows, or else the last. The path has a query.
func (p *probe) readPage(path, cursor string) (rows []object, next string) {
	for range 100 {
		query := ""
		if cursor != "" {
			query = "&cursor=" + url.QueryEscape(cursor)
		}
		page := p.succeed("GET", path+query, "")
		p.expectShape("a page", page, pageShape)
		rows = as[[]object](page["data"])
		cursor = as[string](page["next_cursor"])
		if len(rows) > 0 || cursor == "" {
			return rows, cursor
		}
	}
	p.conclude(Broken, "100 pages in a row are empty")
	return nil, ""
}

// readLog returns a webhook's newest deliveries.
func (p *probe) readLog(path string) []object {
	rows, _ := p.readPage(path+"/deliveries?limit=200", "")
	return rows
}

const description = "terraform-provider-sursa conformance check; safe to delete"

// tryCreate notes whatever it creates for the clean-up.
func (p *probe) tryCreate(webhookURL, key string) (got reply, path string) {
	quotedURL, _ := json.Marshal(webhookURL)
	body := fmt.Sprintf(`{"url":%s,"description":%q,"events":["card.published","card.updated"],"payload":"thin"}`, quotedURL, description)
	concluded := p.result.Verdict != ""
	got = p.send("POST", "/v1/webhooks", body, key)
	if !concluded && (got.status == 0 || got.status >= 500) && p.ctx.Err() == nil {
		p.leftovers = append(p.leftovers, "a create got no clear answer: look for a webhook described as "+strconv.Quote(description))
	}
	if got.status/100 == 2 {
		p.expect(got.body.is("id", identifier), "the reply to create has no id, so delete by hand the webhook described as %q", description)
		path = "/v1/webhooks/" + url.PathEscape(got.body.text("id"))
		if got.body.is("id", identifier) && !slices.Contains(p.created, path) {
			p.created = append(p.created, path)
		}
	}
	return got, path
}

func (p *probe) create() (webhook object, path string) {
	got, path := p.tryCreate(p.Receiver, "")
	p.expect(got.status/100 == 2, "POST /v1/webhooks answered %d", got.status)
	return got.body, path
}
