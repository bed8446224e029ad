package main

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
)

type verdict string

const (
	holds     verdict = "holds"
	broken    verdict = "BROKEN"
	absent    verdict = "absent" // an optional assumption that the provider can do without
	unchecked verdict = "unchecked"
)

type result struct {
	name    string
	verdict verdict
	note    string
}

// probe runs one check. Its first conclusion stands, and from then on it sends nothing.
type probe struct {
	target
	ctx       context.Context
	result    result
	created   []string // paths
	leftovers []string // what the user has to clean up
}

func runChecks(ctx context.Context, service target, checks []check) []result {
	var results []result
	for _, c := range checks {
		p := &probe{target: service, ctx: ctx, result: result{name: c.name}}
		c.run(p)
		p.conclude(holds, "%s", c.blindSpot)
		results = append(results, p.result)
		for _, path := range p.created {
			cleaner := &probe{target: service, ctx: context.WithoutCancel(ctx)}
			cleaner.send("DELETE", path, "", "")
			// Deleting is itself an assumption, so the documented call has to confirm it.
			if cleaner.send("GET", path+"/deliveries", "", "").status != http.StatusNotFound {
				p.leftovers = append(p.leftovers, "delete "+path+" by hand")
			}
		}
		for _, note := range p.leftovers {
			results = append(results, result{"clean-up", broken, note})
		}
	}
	return results
}

func (p *probe) conclude(v verdict, format string, args ...any) {
	if p.result.verdict == "" {
		p.result.verdict, p.result.note = v, fmt.Sprintf(format, args...)
	}
}

func (p *probe) expect(condition bool, format string, args ...any) {
	if !condition {
		p.conclude(broken, format, args...)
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
		p.conclude(unchecked, "interrupted")
	}
	for tries := 1; p.result.verdict == ""; tries++ {
		got, err := p.sendOnce(method, path, body, cmp.Or(key, uuid.NewString()))
		p.expect(err == nil, "%s %s failed: %v", method, path, err)
		if got.status != http.StatusTooManyRequests {
			return got
		}
		seconds, err := strconv.Atoi(got.header.Get("Retry-After"))
		if err != nil || seconds > 60 || tries == 5 {
			return got
		}
		time.Sleep(time.Duration(seconds) * time.Second)
	}
	return reply{}
}

// sendOnce outlives an interrupt, so that no webhook is created without its id being learnt.
func (p *probe) sendOnce(method, path, body, key string) (reply, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.ctx), 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, p.endpoint+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Authorization", "Bearer "+p.apiKey)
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

const description = "terraform-provider-sursa conformance check; safe to delete"

// tryCreate notes whatever it creates for the clean-up.
func (p *probe) tryCreate(webhookURL, key string) (got reply, path string) {
	quotedURL, _ := json.Marshal(webhookURL)
	body := fmt.Sprintf(`{"url":%s,"description":%q,"events":["card.published","card.updated"],"payload":"thin"}`, quotedURL, description)
	concluded := p.result.verdict != ""
	got = p.send("POST", "/v1/webhooks", body, key)
	if !concluded && (got.status == 0 || got.status >= 500) && p.ctx.Err() == nil {
		p.leftovers = append(p.leftovers, "a create got no clear answer: look for a webhook described as "+strconv.Quote(description))
	}
	if got.status/100 == 2 {
		p.expect(got.body.is("id", identifier), "the reply to create has no id, so delete by hand the webhook described as %q", description)
		if path = "/v1/webhooks/" + url.PathEscape(got.body.text("id")); got.body.is("id", identifier) && !slices.Contains(p.created, path) {
			p.created = append(p.created, path)
		}
	}
	return got, path
}

func (p *probe) create() (webhook object, path string) {
	got, path := p.tryCreate(p.receiver, "")
	p.expect(got.status/100 == 2, "POST /v1/webhooks answered %d", got.status)
	return got.body, path
}
