//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/cli"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/receiver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

// expressReceivers are real receivers that all hold one secret.
type expressReceivers struct {
	*acc.World
	url, secret string
}

func startExpress(t *testing.T) expressReceivers {
	const dir = "internal/dev/integration/testdata/express"
	node, err := driver.NodeWith(t.Context(), dir)
	require.NoError(t, err)
	r := expressReceivers{World: acc.NewNeighbour(t), secret: verify.NewSecret()}
	r.Register(acc.HookURL)
	secretFile := filepath.Join(t.TempDir(), "secret.txt")
	require.NoError(t, os.WriteFile(secretFile, []byte(r.secret), 0o600))
	var stop func()
	r.url, stop, err = driver.StartServer(t.Context(), nil, io.Discard, node, driver.InRepository(dir+"/receivers.mjs"), secretFile)
	require.NoError(t, err)
	t.Cleanup(stop)
	return r
}

func (r expressReceivers) run(t *testing.T, secret string, args ...string) (exitCode int, stdout string) {
	var output strings.Builder
	env := map[string]string{"SURSA_ENDPOINT": r.Endpoint, "SURSA_API_KEY": r.APIKey(), "SURSA_WEBHOOK_SECRET": secret}
	app := cli.App{Stdout: &output, Stderr: io.Discard, Getenv: func(name string) string { return env[name] }, Clock: transport.SystemClock{}}
	return app.Run(t.Context(), args), output.String()
}

// judge returns check's verdict with the probes that did not pass, and confirm's exit codes for the right secret and for another.
func (r expressReceivers) judge(t *testing.T, target string) string {
	exitCode, output := r.run(t, r.secret, "check", "-to", target, "-json")
	var report receiver.Report
	require.NoError(t, json.Unmarshal([]byte(output), &report))
	verdict := fmt.Sprint(report.Verdict, " ", exitCode)
	for _, finding := range report.Findings {
		if finding.Verdict != receiver.Passed {
			verdict += ": " + finding.Probe
		}
	}
	right, _ := r.run(t, r.secret, "confirm", acc.HookURL, "-to", target, "-wait", "20s")
	other, _ := r.run(t, verify.NewSecret(), "confirm", acc.HookURL, "-to", target, "-wait", "2s")
	return fmt.Sprintf("%s; confirm %d %d", verdict, right, other)
}

func TestCheckAndConfirmJudgeExpressReceivers(t *testing.T) {
	t.Parallel()
	r := startExpress(t)
	var receivers sync.WaitGroup
	for flaw, want := range map[string]string{
		"right":            "pass 0; confirm 0 2",
		"only-standard":    "pass 0; confirm 0 2",
		"only-kb":          "pass 0; confirm 0 2",
		"default-limit":    "caution 0: a body of 150 KB; confirm 0 2",
		"1mb-limit":        "caution 0: a body of 1.5 MB; confirm 0 2",
		"needs-sequence":   "caution 0: an event as replay sends it; confirm 0 2",
		"empty-key":        "FAIL 2: a signature made with an empty key; confirm 0 2",
		"junk":             "FAIL 2: junk in webhook-signature; confirm 0 2",
		"kb-no-time":       "FAIL 2: an old request with only X-KB-Signature; confirm 0 2",
		"kb-wrong-time":    "FAIL 2: the same with a fresh webhook-timestamp; confirm 0 2",
		"verifies-nothing": "FAIL 2: another secret's signature; confirm 1 1",
	} {
		receivers.Go(func() { assert.Equal(t, want, r.judge(t, r.url+"/"+flaw), flaw) })
	}
	receivers.Wait()
}

const nginxConfig = `daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log access.log;
  client_max_body_size 2m;
  client_body_buffer_size 2m;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
  limit_req_zone $uri zone=hooks:1m rate=5r/s;
  server {
    listen %s;
    location / {
      limit_req zone=hooks;
      proxy_pass %s;
    }
  }
}`

func TestCheckAndConfirmSeePastNginxsRateLimit(t *testing.T) {
	t.Parallel()
	r := startExpress(t)
	dir := t.TempDir()
	address, _ := freeAddress(t)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), fmt.Appendf(nil, nginxConfig, address, r.url), 0o600))
	serve(t, withoutRoot(program(t, tool(t, "nginx"), "-p", dir, "-c", "nginx.conf", "-e", "stderr")), func() bool {
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		return err == nil && connection.Close() == nil
	})
	var receivers sync.WaitGroup
	for flaw, want := range map[string]string{"right": "pass 0; confirm 0 2", "no-time": "FAIL 2: a timestamp 10 minutes old; confirm 0 2"} {
		receivers.Go(func() { assert.Equal(t, want, r.judge(t, "http://"+address+"/"+flaw), flaw) })
	}
	receivers.Wait()
	log, err := os.ReadFile(filepath.Join(dir, "access.log"))
	require.NoError(t, err)
	assert.Contains(t, string(log), `" 503 `, "the limit was met")
}
