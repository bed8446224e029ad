package acceptance

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func storedEvents(t *testing.T, dir string) (ids []string) {
	files, err := filepath.Glob(filepath.Join(dir, "*.json"))
	require.NoError(t, err)
	for _, file := range files {
		ids = append(ids, strings.TrimSuffix(filepath.Base(file), ".json"))
	}
	return ids
}

func TestExampleReceiverVerifiesStoresOnceAndFollowsARotation(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	secretFile := filepath.Join(dir, "secret.txt")
	receiverURL, stop, err := driver.StartServer(t.Context(), []string{}, io.Discard, receiverPath, "-listen", "127.0.0.1:0", "-dir", dir, "-secret-file", secretFile)
	require.NoError(t, err)
	defer stop()
	w := newWorld(t, sandbox.Options{Forward: forwardTo(receiverURL)})
	id := w.register(hookURL)
	handOver := func() {
		require.NoError(t, os.WriteFile(secretFile, []byte("\ufeff "+w.webhook().Secrets[0]+"\r\n"), 0o600))
		w.Advance(day)
	}

	first := w.publish()
	w.Advance(0)
	assert.Empty(t, storedEvents(t, dir), "it has no secret yet")
	handOver()
	w.admin("POST", "/"+id+"/rotate-secret", `{"overlap_hours":0}`)
	second := w.publish()
	w.Advance(0)
	assert.Equal(t, []string{first}, storedEvents(t, dir), "it has the wrong secret")
	handOver()

	stored, err := os.Stat(filepath.Join(dir, first+".json"))
	require.NoError(t, err)
	w.admin("POST", "/"+id+"/deliveries/1003/redeliver", "")
	w.Advance(0)
	again, err := os.Stat(filepath.Join(dir, first+".json"))
	require.NoError(t, err)
	assert.True(t, os.SameFile(stored, again), "a duplicate is skipped")
	assert.Equal(t, 2, strings.Count(string(w.admin("GET", "/"+id+"/deliveries", "")), `"status":"succeeded"`))
	assert.ElementsMatch(t, []string{first, second}, storedEvents(t, dir))
}

func TestExampleReceiverStoresWhatItMissedFromTheFeed(t *testing.T) {
	t.Parallel()
	dir, w := t.TempDir(), newWorld(t, sandbox.Options{})
	reconcile := func() {
		logged, log := io.Pipe()
		env := []string{"SURSA_ENDPOINT=" + w.endpoint + "/v1/", "SURSA_API_KEY=" + w.APIKey()}
		_, stop, err := driver.StartServer(t.Context(), env, log, receiverPath, "-listen", "127.0.0.1:0", "-dir", dir, "-events", "Card.*, x.y", "-reconcile-every", "10ms")
		require.NoError(t, err)
		for lines, failures := bufio.NewScanner(logged), 0; lines.Scan() && !strings.Contains(lines.Text(), "reconciled"); {
			failures += strings.Count(lines.Text(), "could not")
			require.LessOrEqual(t, failures, 1, lines.Text())
		}
		go io.Copy(io.Discard, logged) //nolint:errcheck // it only keeps the receiver from blocking
		stop()
		log.Close()
	}
	var missed []string
	for range 210 {
		missed = append(missed, w.publish())
	}
	w.Advance(day)
	w.Publish(sandbox.Event{Type: "question.asked"})
	w.Inject(sandbox.ListEvents, 1, sandbox.Status(500, ""))
	reconcile()
	require.ElementsMatch(t, missed, storedEvents(t, dir))

	// After a restart it reads on from its checkpoint, so an old event that was dealt with stays away.
	require.NoError(t, os.Remove(filepath.Join(dir, missed[0]+".json")))
	missed = append(missed[1:], w.publish())
	reconcile()
	assert.ElementsMatch(t, missed, storedEvents(t, dir))
}
