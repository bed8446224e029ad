package examples

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/cli"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// runCommand runs one of the provider's commands, which must succeed, and returns its result.
func runCommand(t *testing.T, w *acc.World, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	env := map[string]string{"SURSA_ENDPOINT": w.Endpoint, "SURSA_API_KEY": w.APIKey()}
	app := cli.App{Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return env[name] }, Clock: transport.SystemClock{}}
	require.Zero(t, app.Run(t.Context(), args), "%s%s", &stdout, &stderr)
	return stdout.String()
}

func script(interpreter, path, secretFile string) []string {
	return []string{interpreter, driver.InRepository("examples/" + path), secretFile, "0"}
}

var receivers = map[string]func(t *testing.T, secretFile string) []string{
	"Go": func(t *testing.T, secretFile string) []string {
		return []string{goReceiver(t), "-listen", "127.0.0.1:0", "-dir", t.TempDir(), "-secret-file", secretFile}
	},
	"Python": func(t *testing.T, secretFile string) []string {
		return script(acc.Tool(t, "python3"), "receiver-python/receiver.py", secretFile)
	},
	"Node": func(t *testing.T, secretFile string) []string {
		return script(acc.Tool(t, "node"), "receiver-node/receiver.mjs", secretFile)
	},
	"Node on standardwebhooks": func(t *testing.T, secretFile string) []string {
		acc.Tool(t, "node")
		node, err := driver.NodeWith(t.Context(), "examples/receiver-node-library")
		require.NoError(t, err)
		return script(node, "receiver-node-library/receiver.mjs", secretFile)
	},
}

func TestEveryExampleReceiverFollowsRotationsPassesCheckAndIsConfirmed(t *testing.T) {
	for name, commandFor := range receivers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			secretFile := filepath.Join(t.TempDir(), "secret.txt")
			command := commandFor(t, secretFile)
			env := []string{"PATH=" + os.Getenv("PATH")}
			receiverURL, stop, err := driver.StartServer(t.Context(), env, io.Discard, command[0], command[1:]...)
			require.NoError(t, err)
			defer stop()
			w := acc.NewNeighbour(t, sandbox.Options{Forward: acc.ForwardTo(receiverURL)})
			path := "/" + w.Register(acc.HookURL)
			answersTest := func(status int) {
				t.Helper()
				assert.Contains(t, string(w.ByHand("POST", path+"/test", "")), fmt.Sprint(`"status_code":`, status))
			}
			answersTest(http.StatusServiceUnavailable)

			// Enough rotations for secrets with - and _ in them, which are the ones that go wrong.
			const rotations = 20
			for range rotations {
				require.NoError(t, os.WriteFile(secretFile, []byte("\ufeff"+w.Webhook().Secrets[0]+"\r\n"), 0o600))
				answersTest(http.StatusNoContent)
				w.RotateByHand()
				w.Publish(sandbox.Event{Type: "card.published", Data: []byte("{\"title\":\"Cafe\u0301\"}")})
				w.Advance(0)
				w.ByHand("POST", path+"/revoke-previous-secret", "")
				answersTest(http.StatusUnauthorized)
			}
			assert.Equal(t, rotations, strings.Count(string(w.ByHand("GET", path+"/deliveries", "")), `"status":"succeeded"`))
			assert.Contains(t, runCommand(t, w, "check", "-to", receiverURL, "-secret-file", secretFile), "The receiver passes.")
			assert.Contains(t, runCommand(t, w, "confirm", acc.HookURL, "-secret-file", secretFile), "holds this secret")
		})
	}
}
