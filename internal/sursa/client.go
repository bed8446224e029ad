// Package sursa is the client for Sursa's webhook API. It knows nothing of Terraform's schemas.
//
// Sursa documents only some of these calls, and few of their replies. Everything else is
// assumed, and every assumption has a name. A reply that does not fit is a [ShapeError]
// with that name. The wire shapes are in webhook.go, secret.go, delivery.go, event.go,
// paging.go and errors.go.
//
// Retries, the rate limit and interrupts are the business of package transport.
package sursa

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/scrub"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// The settings that apply unless a user gives others.
const (
	DefaultEndpoint   = "https://api.sursa.com"
	DefaultMaxRetries = 5
	DefaultTimeout    = 30 * time.Second
)

// Config is what [New] needs.
type Config struct {
	Endpoint  string // from [ParseEndpoint]
	APIKey    string // from [ParseAPIKey]
	UserAgent string
	transport.Config
}

// Client is safe for concurrent use. It remembers no webhook: package inventory does that.
type Client struct {
	*transport.ServerClock

	config    Config
	transport *transport.Transport
}

// New returns a client. It sends nothing.
func New(config Config) *Client {
	carrier := transport.New(config.Config)
	return &Client{ServerClock: carrier.Clock, config: config, transport: carrier}
}

// ParseEndpoint returns a base URL without a trailing slash or /v1. Its errors never quote the text.
func ParseEndpoint(text string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil || !IsHTTP(parsed):
		return "", errors.New("it must be a URL with its scheme, such as " + DefaultEndpoint + " or http://127.0.0.1:8787")
	case strings.Contains(strings.ToLower(parsed.Path), "/v1/webhook"):
		return "", errors.New("it must be the API's base URL, without /v1/webhooks")
	case parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "":
		return "", errors.New("it must not have user info, a query or a fragment")
	case parsed.Scheme == "http" && !IsLoopback(parsed):
		return "", errors.New("it must use https: http would expose the API key, and is allowed only for loopback")
	}
	path := strings.TrimRight(parsed.EscapedPath(), "/")
	if strings.HasSuffix(strings.ToLower(path), "/v1") {
		path = strings.TrimRight(path[:len(path)-len("/v1")], "/")
	}
	return parsed.Scheme + "://" + parsed.Host + path, nil
}

// IsHTTP tells whether a URL is http or https, and has a host that is fit to show. A mistyped ? puts the query into the host.
func IsHTTP(parsed *url.URL) bool {
	isWellFormed := hostName.MatchString(strings.TrimSuffix(parsed.Hostname(), ".")) || strings.HasPrefix(parsed.Host, "[")
	return isWellFormed && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

// IsLoopback tells whether a URL stays on this machine.
func IsLoopback(parsed *url.URL) bool {
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return address.IsLoopback()
	}
	return strings.EqualFold(parsed.Hostname(), "localhost")
}

// ParseAPIKey drops what tends to be pasted along with a key. Its errors never quote the text.
func ParseAPIKey(text string) (string, error) {
	words := strings.Fields(text)
	if len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	key := strings.Join(words, " ")
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("it has a space, a line break or a non-ASCII character inside it")
	}
	return key, nil
}

// TimeOf returns a moment's time at Sursa. A span costs a request if Sursa has not answered yet.
func (c *Client) TimeOf(ctx context.Context, moment duration.Moment) time.Time {
	if moment.Ago > 0 && !c.IsSet() {
		_, _ = c.Organisation(ctx) // the call that follows reports any trouble
	}
	return moment.Time(c.Now())
}

// Scrubber hides the API key and signing secrets. All text from Sursa goes through it before it is shown.
func (c *Client) Scrubber() scrub.Scrubber { return scrub.Scrubber{}.With(c.config.APIKey) }

// minKeyLength leaves out a sandbox's key such as "test", which many a harmless text holds.
const minKeyLength = 16

// HoldsAPIKey tells whether text that is bound for somewhere else than Sursa would give the key away.
func HoldsAPIKey(text, apiKey string) bool {
	return len(apiKey) >= minKeyLength && (strings.Contains(text, apiKey) || strings.Contains(text, url.QueryEscape(apiKey)))
}
