package provider_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// relay passes TCP connections on, and can make the open ones go silent, as a failed NAT does.
type relay struct {
	net.Listener
	generation atomic.Int64
}

func newRelay(t *testing.T, target string) *relay {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	r := &relay{Listener: listener}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := new(net.Dialer).DialContext(t.Context(), "tcp", target)
			if err != nil {
				return
			}
			born := r.generation.Load()
			go r.pass(client, server, born)
			go r.pass(server, client, born)
		}
	}()
	return r
}

func (r *relay) pass(from, to net.Conn, born int64) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if r.generation.Load() == born {
			_, _ = to.Write(buffer[:n])
		}
	}
}

func newTLSProject(t *testing.T) *acc.Project {
	if runtime.GOOS != "linux" {
		t.Skip("Go reads SSL_CERT_FILE on Linux, but not on macOS")
	}
	p := acc.NewBuiltProject(t, acc.Playing("http2"))
	p.Write("sandbox.pem", string(p.Certificate))
	return p
}

func TestSilentHTTP2ConnectionsCostNoSecret(t *testing.T) {
	const creates = 10
	p := newTLSProject(t)
	network := newRelay(t, strings.TrimPrefix(p.Endpoint, "https://"))
	p.Setenv("SURSA_ENDPOINT", "https://"+network.Addr().String())
	p.Config(fmt.Sprintf(`
provider "sursa" { request_timeout = "3s" }
resource "sursa_webhook" "w" {
  count  = %d
  url    = "https://hooks.example.com/${count.index}"
  events = ["card.published"]
}`, creates))
	assert.Contains(t, p.ApplyFails(), "certificate", "it is not trusted yet")
	p.Setenv("SSL_CERT_FILE", filepath.Join(p.CLI.Dir, "sandbox.pem"))

	var inFlight sync.WaitGroup
	inFlight.Add(creates)
	goSilent := sync.OnceFunc(func() { network.generation.Add(1) })
	p.Inject(sandbox.CreateWebhook, creates, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		assert.Equal(t, 2, r.ProtoMajor)
		inFlight.Done()
		inFlight.Wait()
		goSilent()
		next.ServeHTTP(w, r)
	})
	p.Apply()
	require.Len(t, p.Webhooks(), creates)
	for _, webhook := range p.Webhooks() {
		assert.Contains(t, p.Read("terraform.tfstate"), webhook.Secrets[0])
	}
}

func TestRequestsGoThroughTheProxyInTheEnvironment(t *testing.T) {
	p := acc.NewBuiltProject(t)
	asked := make(chan string, 100)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Method + " " + r.Host
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	p.Setenv("HTTPS_PROXY", proxy.URL)
	p.Setenv("NO_PROXY", "")
	p.Setenv("no_proxy", "")
	// Go sends no request for loopback to a proxy. This name can never resolve, and only the proxy gets it.
	p.Config(acc.ProviderAt("https://sursa.invalid", "k", "max_retries = 0") + `data "sursa_webhooks" "all" {}`).Fails("plan")
	require.NotEmpty(t, asked)
	assert.Equal(t, "CONNECT sursa.invalid:443", <-asked)
}

func TestPlanRequests(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.PublishCard()
	p.Config(acc.RotationWith("")).Apply()
	var userAgent atomic.Value
	p.Inject(sandbox.AnyRoute, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		userAgent.Store(r.UserAgent())
		next.ServeHTTP(w, r)
	})
	p.Requests()
	p.PlanIsEmpty()
	assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 1, sandbox.ReadWebhook: 1}, p.Requests(), "a webhook and its rotation share a read")
	assert.Regexp(t, `^terraform-provider-sursa/\d+\.\d+\.\d+ Terraform/1\.`, userAgent.Load())

	p.Config(`
resource "sursa_webhook" "many" {
  count  = 60
  url    = "https://hooks.example.com/${count.index}"
  events = ["card.published"]
}
resource "sursa_webhook_secret_rotation" "many" {
  count      = 60
  webhook_id = sursa_webhook.many[count.index].id
}`).Apply()
	p.Requests()
	p.PlanIsEmpty()
	requests := p.Requests()
	assert.Equal(t, 1, requests[sandbox.ListWebhooks])
	assert.LessOrEqual(t, requests[sandbox.AnyRoute], 11)
	assert.Zero(t, acc.Writes(requests))
}

// The sandbox refuses a GET or DELETE that announces a body, as some CDNs do. Only HTTP/2 announces an empty one.
func TestReadsAndDeletesAnnounceNoBodyOverHTTP2(t *testing.T) {
	p := newTLSProject(t)
	p.Setenv("SSL_CERT_FILE", filepath.Join(p.CLI.Dir, "sandbox.pem"))
	p.Config(acc.WebhookWith("")).Do("apply", "-auto-approve")
	require.Len(t, p.Webhooks(), 1)
	p.Destroy()
}
