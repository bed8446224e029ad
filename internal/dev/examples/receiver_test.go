package examples

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

var buildReceiver = sync.OnceValues(func() (string, error) {
	return driver.Build(context.Background(), "./examples/receiver", "receiver")
})

func goReceiver(t *testing.T) string {
	path, err := buildReceiver()
	require.NoError(t, err)
	return path
}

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
	receiverURL, stop, err := driver.StartServer(t.Context(), []string{}, io.Discard, goReceiver(t), "-listen", "127.0.0.1:0", "-dir", dir, "-secret-file", secretFile)
	require.NoError(t, err)
	defer stop()
	w := acc.NewNeighbour(t, sandbox.Options{Forward: acc.ForwardTo(receiverURL)})
	id := w.Register(acc.HookURL)
	handOver := func() {
		require.NoError(t, os.WriteFile(secretFile, []byte("\ufeff "+w.Webhook().Secrets[0]+"\r\n"), 0o600))
		w.Advance(acc.Day)
	}

	first := w.PublishCard()
	w.Advance(0)
	assert.Empty(t, storedEvents(t, dir), "it has no secret yet")
	handOver()
	w.ByHand("POST", "/"+id+"/rotate-secret", `{"overlap_hours":0}`)
	second := w.PublishCard()
	w.Advance(0)
	assert.Equal(t, []string{first}, storedEvents(t, dir), "it has the wrong secret")
	handOver()

	stored, err := os.Stat(filepath.Join(dir, first+".json"))
	require.NoError(t, err)
	w.ByHand("POST", "/"+id+"/deliveries/1003/redeliver", "")
	w.Advance(0)
	again, err := os.Stat(filepath.Join(dir, first+".json"))
	require.NoError(t, err)
	assert.True(t, os.SameFile(stored, again), "a duplicate is skipped")
	assert.Equal(t, 2, strings.Count(string(w.ByHand("GET", "/"+id+"/deliveries", "")), `"status":"succeeded"`))
	assert.ElementsMatch(t, []string{first, second}, storedEvents(t, dir))
}

func TestExampleReceiverStoresWhatItMissedFromTheFeed(t *testing.T) {
	t.Parallel()
	dir, w := t.TempDir(), acc.NewNeighbour(t, sandbox.Options{})
	reconcile := func() {
		logged, log := io.Pipe()
		env := []string{"SURSA_ENDPOINT=" + w.Endpoint + "/v1/", "SURSA_API_KEY=" + w.APIKey()}
		_, stop, err := driver.StartServer(t.Context(), env, log, goReceiver(t), "-listen", "127.0.0.1:0", "-dir", dir, "-events", "Card.*, x.y", "-reconcile-every", "10ms")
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
		missed = append(missed, w.PublishCard())
	}
	w.Advance(acc.Day)
	w.Publish(sandbox.Event{Type: "question.asked"})
	w.Inject(sandbox.ListEvents, 1, sandbox.Status(500, ""))
	reconcile()
	require.ElementsMatch(t, missed, storedEvents(t, dir))
	held, err := os.ReadFile(filepath.Join(dir, "objects", "card-c1.json"))
	require.NoError(t, err)
	assert.Contains(t, string(held), missed[len(missed)-1], "although many share its millisecond")

	// After a restart it reads on from its checkpoint, so an old event that was dealt with stays away.
	require.NoError(t, os.Remove(filepath.Join(dir, missed[0]+".json")))
	missed = append(missed[1:], w.PublishCard())
	reconcile()
	assert.ElementsMatch(t, missed, storedEvents(t, dir))
}

func TestExampleReceiverKeepsTheNewestEventPerObject(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	secretFile, partial := filepath.Join(dir, "secret.txt"), filepath.Join(dir, ".partial-1")
	require.NoError(t, os.WriteFile(partial, nil, 0o600))
	require.NoError(t, os.Chtimes(partial, time.Time{}, time.Now().Add(-time.Hour)))
	receiverURL, stop, err := driver.StartServer(t.Context(), []string{}, io.Discard, goReceiver(t), "-listen", "127.0.0.1:0", "-dir", dir, "-secret-file", secretFile)
	require.NoError(t, err)
	defer stop()
	assert.NoFileExists(t, partial)

	w := acc.NewNeighbour(t, sandbox.Options{Forward: acc.ForwardTo(receiverURL)})
	id := w.Register(acc.HookURL)
	older := w.PublishCard()
	w.Advance(4 * acc.Day) // without a secret it refuses, until Sursa gives up
	require.NoError(t, os.WriteFile(secretFile, []byte(w.Webhook().Secrets[0]), 0o600))
	w.ByHand("PATCH", "/"+id, `{"payload":"thin"}`)
	newer := w.PublishCard()
	w.ByHand("POST", "/"+id+"/deliveries/1003/redeliver", "")
	w.Advance(0)
	assert.Contains(t, string(w.ByHand("POST", "/"+id+"/test", "")), `"delivered":true`)

	assert.ElementsMatch(t, []string{older, newer}, storedEvents(t, dir), "a test event is not stored")
	held, err := os.ReadFile(filepath.Join(dir, "objects", "card-c1.json"))
	require.NoError(t, err)
	assert.Contains(t, string(held), newer)
}

func TestExampleReceiverDoesNotGoBackToAReplayedEventOfTheSameSecond(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	secretFile := filepath.Join(dir, "secret.txt")
	receiverURL, stop, err := driver.StartServer(t.Context(), []string{}, io.Discard, goReceiver(t), "-listen", "127.0.0.1:0", "-dir", dir, "-secret-file", secretFile)
	require.NoError(t, err)
	defer stop()
	w := acc.NewNeighbour(t, sandbox.Options{Forward: acc.ForwardTo(receiverURL), Start: time.Now().Truncate(time.Second)})
	w.ByHand("POST", "", `{"url":"`+acc.HookURL+`","events":["card.archived"]}`)
	require.NoError(t, os.WriteFile(secretFile, []byte(w.Webhook().Secrets[0]), 0o600))
	updated, archived := w.Publish(sandbox.Event{Type: "card.updated"}), w.Publish(sandbox.Event{Type: "card.archived"})
	w.Advance(0)

	runCommand(t, w, "replay", updated, "-to", receiverURL, "-secret-file", secretFile)
	assert.ElementsMatch(t, []string{updated, archived}, storedEvents(t, dir))
	held, err := os.ReadFile(filepath.Join(dir, "objects", "card-c1.json"))
	require.NoError(t, err)
	assert.Contains(t, string(held), archived)
}
