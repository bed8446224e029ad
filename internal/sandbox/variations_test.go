package sandbox

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func playing(t *testing.T, names string, test func(*testing.T, *rig)) {
	t.Helper()
	var options Options
	require.NoError(t, options.Enable(names))
	withRig(t, options, test)
}

func (r *rig) body(method, path, body string, header ...string) string {
	return r.request(method, path, body, header...).Body.String()
}

func TestLaggingReadsTrailEveryWrite(t *testing.T) {
	playing(t, " Lagging-Reads, ", func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		assert.Equal(t, http.StatusNotFound, r.request("GET", path, "").Code)
		assert.NotContains(t, r.body("GET", "/v1/webhooks", ""), hookURL)
		r.Advance(ReplicaLag)

		assert.Contains(t, r.body("PATCH", path, `{"description":"new"}`), `"new"`)
		assert.Contains(t, r.body("GET", path, ""), `"description":""`)
		r.Advance(ReplicaLag)

		r.request("DELETE", path, "")
		assert.Contains(t, r.body("GET", path, ""), `"new"`)
		assert.Equal(t, http.StatusNotFound, r.request("DELETE", path, "").Code)
		r.Advance(ReplicaLag)
		assert.Equal(t, http.StatusNotFound, r.request("GET", path, "").Code)
	})
}

func TestVariationsOfTheRotationTimes(t *testing.T) {
	const fraction, whole = `"secret_rotated_at":"2000-01-01T00:00:00.001Z"`, `"secret_rotated_at":"2000-01-01T00:00:00Z"`
	for names, want := range map[string]struct{ reply, read string }{
		"whole-second-replies": {whole, fraction},
		"whole-second-reads":   {fraction, whole},
	} {
		playing(t, names, func(t *testing.T, r *rig) {
			path := r.register(hookURL)
			assert.Contains(t, r.body("POST", path+"/rotate-secret", ""), want.reply)
			assert.Contains(t, r.body("GET", path, ""), want.read)
		})
	}
	playing(t, "secret-only-rotation,rotated-at-registration", func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		assert.Contains(t, r.body("GET", path, ""), whole)
		assert.Regexp(t, `^\{"secret":"whsec_[^"]+"\}\n$`, r.body("POST", path+"/rotate-secret", ""))
	})
}

func TestAStoredErrorIsReplayedUntilItsKeyIsForgotten(t *testing.T) {
	playing(t, "stored-errors,forgotten-keys", func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		rotate := func() int { return r.request("POST", path+"/rotate-secret", "", "Idempotency-Key", "k").Code }
		r.Inject(RotateSecret, 1, Status(500, ""))
		assert.Equal(t, []int{500, 500}, []int{rotate(), rotate()})
		r.Advance(keyLifetime + time.Second)
		assert.Equal(t, []int{200, 200}, []int{rotate(), rotate()})
		assert.Equal(t, 1, r.Webhooks()[0].Rotations)
	})
}

func TestVariationsOfShape(t *testing.T) {
	playing(t, "respelling,empty-pages,plain-conflict", func(t *testing.T, r *rig) {
		path := r.register(hookURL)
		assert.Equal(t, hookURL+"/", r.Webhooks()[0].URL)
		assert.Regexp(t, `^\{"data":\[\],"next_cursor":".+"\}`, r.body("GET", "/v1/webhooks", ""))

		release := make(chan struct{})
		defer close(release)
		r.answer = func(http.ResponseWriter, *http.Request) { <-release }
		go r.request("POST", path+"/test", "", "Idempotency-Key", "k")
		synctest.Wait()
		assert.JSONEq(t, `{"detail":"conflict"}`, r.body("POST", path+"/test", "", "Idempotency-Key", "k"))
	})
	assert.ErrorContains(t, new(Variations).Enable("lag"), `"lag" is not one of empty-pages,`)
}

func TestOrganisationsSeeNothingOfEachOther(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		path, other := r.register(hookURL), r.AddOrganisation()
		ours, theirs := r.publishCard(), other.Publish(Event{Type: "card.published"})
		assert.Equal(t, http.StatusNotFound, r.request("GET", path, "", "Authorization", "Bearer "+other.APIKey()).Code)
		assert.Equal(t, http.StatusOK, r.request("GET", path, "", "Authorization", "Bearer "+r.AddAPIKey()).Code)

		feed := r.body("GET", "/v1/webhook-events", "", "Authorization", "Bearer "+other.APIKey())
		assert.Contains(t, feed, theirs)
		assert.Contains(t, feed, `"org_id":2`)
		assert.NotContains(t, feed, ours)
		assert.Equal(t, []string{ours}, r.headers("webhook-id"))
	})
}

func TestTheClockStopsWhenItsCallerLeaves(t *testing.T) {
	withRig(t, Options{}, func(t *testing.T, r *rig) {
		r.register(hookURL)
		r.answer = func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }
		r.publishCard()
		started := r.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		r.advance(ctx, week)
		assert.Equal(t, time.Second, r.Now().Sub(started), "it neither waits for the receiver nor moves on")
	})
}
