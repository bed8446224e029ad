package inventory_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (f *fixture) refresh(t *testing.T, ids []sursa.ID) {
	asTerraformWould(t, ids, func(id sursa.ID) error {
		webhook, err := f.cached(t.Context(), id)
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
	with(t, 1000, usual, func(t *testing.T, f *fixture) {
		f.refresh(t, f.ids)
		f.refresh(t, f.ids)
		assert.Equal(t, 9+5, f.total())
	})
}

func TestFewReadsDoNotWaitForALargeAccount(t *testing.T) {
	with(t, 3000, usual, func(t *testing.T, f *fixture) {
		f.refresh(t, f.ids[:9])
		assert.Equal(t, map[sandbox.Route]int{sandbox.AnyRoute: 9, sandbox.ReadWebhook: 9}, f.Requests())

		f.Inject(sandbox.ListWebhooks, 1, sandbox.Pass)
		f.Inject(sandbox.ListWebhooks, sandbox.Always, sandbox.Hang)
		f.refresh(t, f.ids[:30])
		assert.Equal(t, 21, f.Requests()[sandbox.ReadWebhook])
	})
}

func TestFailingPageFallsBackOnSingleReads(t *testing.T) {
	with(t, 400, usual, func(t *testing.T, f *fixture) {
		f.Inject(sandbox.ListWebhooks, 1, sandbox.Pass)
		f.Inject(sandbox.ListWebhooks, sandbox.Always, sandbox.Status(500, ""))
		f.refresh(t, f.ids)
		assert.Equal(t, 1+6, f.Requests()[sandbox.ListWebhooks], "one page, then one with its retries")

		_, err := f.duplicatesOfFirst(t.Context())
		require.Error(t, err, "half a list is no answer")
		assert.NotErrorIs(t, err, inventory.ErrNoList)

		f.ClearFaults()
		found, err := f.duplicatesOfFirst(t.Context())
		require.NoError(t, err, "the failure is not remembered")
		assert.Len(t, found, 1)
	})
}

func TestAbsenceFromTheListIsNotGone(t *testing.T) {
	with(t, 30, usual, func(t *testing.T, f *fixture) {
		f.Inject(sandbox.ListWebhooks, sandbox.Always, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			fmt.Fprint(w, `{"data":[],"next_cursor":null}`)
		})
		f.refresh(t, f.ids)
		assert.Equal(t, 30, f.Requests()[sandbox.ReadWebhook])
	})
}

func TestOnlyALastingRefusalMeansThereIsNoList(t *testing.T) {
	for _, c := range []struct {
		route  sandbox.Route
		times  int
		noList bool
	}{{sandbox.ListWebhooks, 1, false}, {sandbox.AnyRoute, sandbox.Always, false}, {sandbox.ListWebhooks, sandbox.Always, true}} {
		with(t, 1, usual, func(t *testing.T, f *fixture) {
			f.Inject(c.route, c.times, sandbox.ProxyPage(404))
			found, err := f.duplicatesOfFirst(t.Context())
			if c.noList {
				require.ErrorIs(t, err, inventory.ErrNoList)
			} else {
				require.NotErrorIs(t, err, inventory.ErrNoList)
				assert.True(t, err != nil || len(found) == 1)
			}
		})
	}
}

func TestWritesInvalidateAPageInFlight(t *testing.T) {
	with(t, 100, usual, func(t *testing.T, f *fixture) {
		computed, release := f.holdPage()
		go f.duplicatesOfFirst(t.Context()) //nolint:errcheck // it only starts the page
		<-computed
		asTerraformWould(t, f.ids, func(id sursa.ID) error {
			_, err := f.inv.Rotate(t.Context(), id, 1, "", nil)
			return err
		})
		release()

		asTerraformWould(t, f.ids, func(id sursa.ID) error {
			_, err := f.inv.Duplicates(t.Context(), "", settings)
			assert.NoError(t, err)
			_, err = f.inv.Update(t.Context(), id, sursa.Settings{}, settings)
			assert.NoError(t, err)
			webhook, err := f.cached(t.Context(), id)
			assert.True(t, webhook.RotatedAt.Set)
			assert.Equal(t, settings.URL, webhook.URL)
			return err
		})
		found, err := f.duplicatesOfFirst(t.Context())
		require.NoError(t, err)
		assert.Empty(t, found, "it has moved")
	})
}

func TestCancelledCallerLeavesThePageToOthers(t *testing.T) {
	with(t, 100, usual, func(t *testing.T, f *fixture) {
		computed, release := f.holdPage()
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-computed; cancel() }()
		_, err := f.duplicatesOfFirst(ctx)
		require.ErrorIs(t, err, context.Canceled)

		release()
		found, err := f.duplicatesOfFirst(t.Context())
		require.NoError(t, err)
		assert.Len(t, found, 1)
		assert.Equal(t, 1, f.total())
	})
}

func TestFreshBypassesTheCache(t *testing.T) {
	with(t, 1, usual, func(t *testing.T, f *fixture) {
		stale, err := f.cached(t.Context(), f.ids[0])
		require.NoError(t, err)
		f.Admin("POST", "/v1/webhooks/"+string(f.ids[0])+"/rotate-secret", "")
		fresh, err := f.inv.Fresh(t.Context(), inventory.SavedWebhook{ID: f.ids[0]}, inventory.AnyVersion)
		require.NoError(t, err)
		assert.False(t, stale.RotatedAt.Set)
		assert.True(t, fresh.RotatedAt.Set)
	})
}

func TestAnOldPageDoesNotPassForALateRead(t *testing.T) {
	with(t, 1, usual, func(t *testing.T, f *fixture) {
		before, err := f.cached(t.Context(), f.ids[0]) // which stands for a read that lagged
		require.NoError(t, err)
		f.Admin("PATCH", "/v1/webhooks/"+string(f.ids[0]), `{"description":"new"}`)
		saved := inventory.SavedWebhook{ID: before.ID, CreatedAt: before.CreatedAt, WrittenAt: f.Now()}
		<-time.After(time.Minute)
		refreshed, err := f.inv.Cached(t.Context(), saved, func(w sursa.Webhook) bool { return w.Description == "new" })
		require.NoError(t, err)
		assert.Equal(t, "new", refreshed.Description)
	})
}

func TestTheFeedIsAskedOnceWhetherWebhooksAreAbsent(t *testing.T) {
	with(t, 0, usual, func(t *testing.T, f *fixture) {
		for _, id := range []sursa.ID{"1", "2", "3"} {
			_, err := f.inv.Fresh(t.Context(), inventory.JustWritten(id), inventory.AnyVersion)
			require.ErrorIs(t, err, inventory.ErrNotFoundForKey)
		}
		assert.Equal(t, 1, f.Requests()[sandbox.ListEvents])
	})
}

func TestUpdateSendsOnlyWhatChanged(t *testing.T) {
	with(t, 1, usual, func(t *testing.T, f *fixture) {
		f.Admin("PATCH", "/v1/webhooks/"+string(f.ids[0]), `{"payload":"thin"}`)
		changed := settings
		changed.Description = "x"
		for _, from := range []sursa.Settings{settings, changed} {
			_, err := f.inv.Update(t.Context(), f.ids[0], from, changed)
			require.NoError(t, err)
		}
		assert.Equal(t, 1, f.total())
		got := f.Webhooks()[0]
		assert.Equal(t, "https://hooks.example.com/0 x thin", strings.Join([]string{got.URL, got.Description, got.Payload}, " "))
	})
}

func TestALookUpSeesWhatCameAfterAnEarlierOne(t *testing.T) {
	with(t, 1, usual, func(t *testing.T, f *fixture) {
		_, err := f.inv.Find(t.Context(), settings.URL)
		require.ErrorIs(t, err, inventory.ErrNoMatch)
		f.Admin("POST", "/v1/webhooks", `{"url":"`+settings.URL+`","events":["card.published"]}`)
		found, err := f.inv.Find(t.Context(), settings.URL)
		require.NoError(t, err)
		assert.Equal(t, settings.URL, found.URL)
	})
}
