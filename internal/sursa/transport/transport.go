// Package transport gets one API call through a bad day: retries, the rate limit, outages and interrupts.
// It also follows the server's clock. It knows no endpoint and no wire type.
//
// Each rule is a round tripper in a file of its own, and [New] assembles them.
package transport

import (
	"net/http"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// maxPingWait is how long an HTTP/2 connection may be silent before it is pinged, and again before it is dropped.
const maxPingWait = 5 * time.Second

// Config is what [New] needs.
type Config struct {
	MaxRetries int
	Timeout    time.Duration // per attempt
	Clock      Clock
	Network    http.RoundTripper // the real one if nil
}

// Transport is safe for concurrent use.
type Transport struct {
	Clock *ServerClock

	config Config
	http   *retryablehttp.Client
	groups sync.Map // a *group per name
}

// group is what the calls of one [Call.Group] share.
type group struct {
	queue  queue
	outage outage
}

func (t *Transport) groupNamed(name string) *group {
	shared, _ := t.groups.LoadOrStore(name, &group{queue: queue{clock: t.config.Clock}})
	return shared.(*group)
}

// New assembles the rules. From the outside in: retries, the rate-limit gate, the tracking
// of whether a request took effect, and the reading of a whole reply in bounded time and memory.
func New(config Config) *Transport {
	t := &Transport{Clock: &ServerClock{Local: config.Clock}, config: config}
	chain := config.Network
	if chain == nil {
		chain = newNetwork(config.Timeout)
	}
	chain = wholeReply{next: chain, timeout: config.Timeout, clock: t.Clock}
	chain = doubtTracker{next: chain, clock: t.Clock}
	chain = gate{next: chain, clock: t.Clock}
	t.http = &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     chain,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     config.MaxRetries,
		RetryWaitMin: firstBackoff,
		RetryWaitMax: maxBackoff,
		CheckRetry:   t.checkRetry,
		Backoff:      t.backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	return t
}

func newNetwork(timeout time.Duration) *http.Transport {
	network := http.DefaultTransport.(*http.Transport).Clone()
	network.MaxIdleConnsPerHost = network.MaxIdleConns // the default is fewer than Terraform's workers
	// All HTTP/2 requests share a connection. Without pings, every retry would use a dead one again.
	pingWait := min(maxPingWait, timeout/3)
	network.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingWait, PingTimeout: pingWait}
	return network
}
