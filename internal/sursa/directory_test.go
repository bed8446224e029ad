package sursa_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// asTerraformWould visits webhooks in no order, ten at a time.
func asTerraformWould(t *testing.T, ids []sursa.ID, visit func(sursa.ID) error) {
	ids = slices.Clone(ids)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	var workers errgroup.Group
	workers.SetLimit(10)
	for _, id := range ids {
		workers.Go(func() error { return visit(id) })
	}
	require.NoError(t, workers.Wait())
}

func (f *fixture) refresh(t *testing.T, ids []sursa.ID) {
	asTerraformWould(t, ids, func(id sursa.ID) error {
		webhook, err := f.client.SharedWebhook(t.Context(), id)
		assert.Equal(t, id, webhook.ID)
		return err
	})
}

// holdPage delays the reply to the next page, which is already computed, until release is called.
func (f *fixture) holdPage() (computed <-chan struct{}, release func()) {
	ready, released := make(chan struct{}), make(chan struct{})
	f.Inject(sandbox.ListWebhooks, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		first := true
		sandbox.EditReply(func(sandbox.Object) {
			if first {
				first = false
				close(ready)
				<-released
			}
		})(w, r, next)
	})
	return ready, func() { close(released) }
}

func TestManyReadsShareTheList(t *testing.T) {
	f := newFixture(t, 1000)
	f.refresh(t, f.ids)
	f.refresh(t, f.ids)
	assert.Equal(t, 10+5, f.total())
}

func TestFewReadsDoNotWaitForALargeAccount(t *testing.T) {
	f := newFixture(t, 3000)
	f.refresh(t, f.ids[:9])
	assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 9, sandbox.ReadWebhook: 9}, f.Requests())

	f.Inject(sandbox.ListWebhooks, 1, sandbox.Pass)
	f.Inject(sandbox.ListWebhooks, sandbox.Always, sandbox.Hang)
	f.refresh(t, f.ids[:30])
	assert.Equal(t, 21, f.Requests()[sandbox.ReadWebhook])
}

func TestFailingPageFallsBackOnSingleReads(t *testing.T) {
	f := newFixture(t, 400)
	f.Inject(sandbox.ListWebhooks, 1, sandbox.Pass)
	f.Inject(sandbox.ListWebhooks, sandbox.Always, sandbox.Status(500, ""))
	f.refresh(t, f.ids)
	assert.Equal(t, 1+4, f.Requests()[sandbox.ListWebhooks], "one page, then one with its retries")

	_, err := f.client.WebhooksByURL(t.Context(), "https://hooks.example.com/0")
	require.Error(t, err, "half a list is no answer")
	assert.NotErrorIs(t, err, sursa.ErrNoList)
}

func TestAbsenceFromTheListIsNotGone(t *testing.T) {
	f := newFixture(t, 30)
	f.Inject(sandbox.ListWebhooks, sandbox.Always, answer(200, `{"data":[],"next_cursor":null}`))
	f.refresh(t, f.ids)
	assert.Equal(t, 30, f.Requests()[sandbox.ReadWebhook])
}

func TestOnlyALastingRefusalMeansThereIsNoList(t *testing.T) {
	for _, c := range []struct {
		route  sandbox.Route
		times  int
		noList bool
	}{{sandbox.ListWebhooks, 1, false}, {sandbox.AnyRoute, sandbox.Always, false}, {sandbox.ListWebhooks, sandbox.Always, true}} {
		f := newFixture(t, 1)
		f.Inject(c.route, c.times, sandbox.ProxyPage(404))
		found, err := f.client.WebhooksByURL(t.Context(), "https://hooks.example.com/0")
		if c.noList {
			require.ErrorIs(t, err, sursa.ErrNoList)
		} else {
			require.NotErrorIs(t, err, sursa.ErrNoList)
			assert.True(t, err != nil || len(found) == 1)
		}
	}
}

func TestWritesOutdateAPageInFlight(t *testing.T) {
	f := newFixture(t, 100)
	computed, release := f.holdPage()
	f.refresh(t, f.ids[:10])
	<-computed
	asTerraformWould(t, f.ids, func(id sursa.ID) error {
		_, err := f.client.RotateSecret(t.Context(), rotating(id, 1))
		return err
	})
	release()

	asTerraformWould(t, f.ids, func(id sursa.ID) error {
		_, err := f.client.WebhooksByURL(t.Context(), settings.URL)
		assert.NoError(t, err)
		_, err = f.client.UpdateWebhook(t.Context(), id, sursa.Settings{}, settings)
		assert.NoError(t, err)
		webhook, err := f.client.SharedWebhook(t.Context(), id)
		assert.True(t, webhook.RotatedAt.Set)
		assert.Equal(t, settings.URL, webhook.URL)
		return err
	})
	found, err := f.client.WebhooksByURL(t.Context(), "https://hooks.example.com/0")
	require.NoError(t, err)
	assert.Empty(t, found, "it has moved")
}

func TestCancelledCallerLeavesThePageToOthers(t *testing.T) {
	f := newFixture(t, 100)
	computed, release := f.holdPage()
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-computed; cancel() }()
	_, err := f.client.WebhooksByURL(ctx, "https://hooks.example.com/0")
	require.ErrorIs(t, err, context.Canceled)

	release()
	found, err := f.client.WebhooksByURL(t.Context(), "https://hooks.example.com/0")
	require.NoError(t, err)
	assert.Len(t, found, 1)
	assert.Equal(t, 1, f.total())
}

func TestReadsBeforeAWriteBypassTheList(t *testing.T) {
	f := newFixture(t, 1)
	stale, err := f.client.SharedWebhook(t.Context(), f.ids[0])
	require.NoError(t, err)
	f.Admin("POST", "/v1/webhooks/"+string(f.ids[0])+"/rotate-secret", "")
	recent, err := f.client.RecentWebhook(t.Context(), f.ids[0])
	require.NoError(t, err)
	assert.True(t, recent.RotatedAfter(stale.CreatedAt.Add(-1)))

	f.Admin("POST", "/v1/webhooks/"+string(f.ids[0])+"/revoke-previous-secret", "")
	claimed, err := f.client.ClaimedWebhook(t.Context(), sursa.SavedWebhook{ID: f.ids[0]})
	require.NoError(t, err)
	assert.False(t, claimed.PreviousExpiresAt.Set)
}

func TestAnOldPageDoesNotPassForALateRead(t *testing.T) {
	f := newFixture(t, 1)
	before, err := f.client.SharedWebhook(t.Context(), f.ids[0]) // which stands for a read that lagged
	require.NoError(t, err)
	f.Admin("PATCH", "/v1/webhooks/"+string(f.ids[0]), `{"description":"new"}`)
	claim := sursa.SavedWebhook{ID: before.ID, CreatedAt: before.CreatedAt, WrittenAt: f.Now()}
	f.clock.RealSpan(time.Minute)
	f.Advance(time.Minute)
	refreshed, _, err := f.client.Refresh(t.Context(), claim, func(w sursa.Webhook) bool { return w.Description == "new" })
	require.NoError(t, err)
	assert.Equal(t, "new", refreshed.Description)
}
