package sursa

import (
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// maxPingWait is how long an HTTP/2 connection may be silent before it is pinged, and again before it is dropped.
const maxPingWait = 5 * time.Second

// newHTTPClient assembles the HTTP rules. From the outside in: retries, the rate-limit gate,
// the tracking of doubt, and the reading of a whole reply in bounded time and memory.
func (c *Client) newHTTPClient() *retryablehttp.Client {
	transport := c.config.Transport
	if transport == nil {
		transport = newNetworkTransport(c.config.Timeout)
	}
	transport = wholeReply{next: transport, timeout: c.config.Timeout, clock: &c.clock}
	transport = doubtTracker{next: transport, clock: &c.clock}
	transport = &gate{next: transport, clock: &c.clock, explain: c.explainReply}
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     transport,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		RetryMax:     c.config.MaxRetries,
		RetryWaitMin: firstBackoff,
		RetryWaitMax: maxBackoff,
		CheckRetry:   c.checkRetry,
		Backoff:      c.backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
}

func newNetworkTransport(timeout time.Duration) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns // the default is fewer than Terraform's workers
	// All HTTP/2 requests share a connection. Without pings, every retry would use a dead one again.
	pingWait := min(maxPingWait, timeout/3)
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: pingWait, PingTimeout: pingWait}
	return transport
}
