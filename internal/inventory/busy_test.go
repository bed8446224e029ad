package inventory_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

var errRotated = errors.New("rotated")

func (f *fixture) unrotated(id sursa.ID) *inventory.Precondition {
	return f.inv.Provided(inventory.SavedWebhook{ID: id}, func(live sursa.Webhook) error {
		if live.RotatedAt.Set {
			return errRotated
		}
		return nil
	})
}

func TestAWriteThatWaitedReadsAgain(t *testing.T) {
	for pause, reads := range map[string]int{"2": 1, "45": 2} {
		with(t, 1, usual, func(t *testing.T, f *fixture) {
			f.Inject(sandbox.RevokeSecret, 1, sandbox.Status(429, pause))
			require.NoError(t, f.inv.Revoke(t.Context(), f.ids[0], f.unrotated(f.ids[0])))
			assert.Equal(t, reads, f.Requests()[sandbox.ReadWebhook], pause)
		})
	}
	with(t, 1, usual, func(t *testing.T, f *fixture) {
		f.Inject(sandbox.RevokeSecret, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			f.Admin("POST", "/v1/webhooks/"+string(f.ids[0])+"/rotate-secret", "")
			sandbox.Status(429, "45")(w, r, next)
		})
		require.ErrorIs(t, f.inv.Revoke(t.Context(), f.ids[0], f.unrotated(f.ids[0])), errRotated)
		assert.Len(t, f.Webhooks()[0].Secrets, 2)
	})
}

func TestAWriteGivesUpIfItNeverFollowsItsReadInTime(t *testing.T) {
	with(t, 1, usual, func(t *testing.T, f *fixture) {
		f.Inject(sandbox.RevokeSecret, sandbox.Always, sandbox.Status(429, "45"))
		assert.ErrorContains(t, f.inv.Revoke(t.Context(), f.ids[0], f.unrotated(f.ids[0])), "the rate limit is too low")
	})
}

func TestEveryRotationGetsItsTurnAt60AMinute(t *testing.T) {
	for _, variations := range []string{"", "no-retry-after", "fixed-window", "fixed-window,zero-retry-after"} {
		options := sandbox.Options{RateLimit: 60, RateWindow: time.Minute}
		require.NoError(t, options.Enable(variations))
		with(t, 200, options, func(t *testing.T, f *fixture) {
			var workers errgroup.Group
			workers.SetLimit(100)
			for _, id := range f.ids {
				workers.Go(func() error {
					_, err := f.inv.Rotate(t.Context(), id, 1, "", f.unrotated(id))
					return err
				})
			}
			require.NoError(t, workers.Wait(), variations)
			for _, webhook := range f.Webhooks() {
				require.Equal(t, 1, webhook.Rotations)
			}
		})
	}
}

func TestALookUpNeverGivesAnOldRead(t *testing.T) {
	with(t, 30, usual, func(t *testing.T, f *fixture) {
		asTerraformWould(t, f.ids, func(id sursa.ID) error {
			_, err := f.cached(t.Context(), id)
			return err
		})
		f.Admin("PATCH", "/v1/webhooks/"+string(f.ids[0]), `{"description":"changed"}`)
		<-time.After(inventory.MaxAge + time.Second)
		for _, name := range []string{string(f.ids[0]), "https://hooks.example.com/0"} {
			found, err := f.inv.Find(t.Context(), name)
			require.NoError(t, err)
			assert.Equal(t, "changed", found.Description, name)
		}
	})
}

func TestResumingLooksAtTheStatusFirst(t *testing.T) {
	for status, want := range map[string]error{"active": nil, "paused": nil, "disabled": inventory.ErrDisabled} {
		with(t, 1, usual, func(t *testing.T, f *fixture) {
			f.Inject(sandbox.ReadWebhook, 1, sandbox.EditReply(func(webhook sandbox.Object) { webhook["status"] = []byte(`"` + status + `"`) }))
			wasPaused, err := f.inv.ResumeIfPaused(t.Context(), f.ids[0])
			require.ErrorIs(t, err, want)
			assert.Equal(t, status == "paused", wasPaused)
			assert.Equal(t, wasPaused, f.Requests()[sandbox.ResumeWebhook] == 1)
		})
	}
}

func TestAsWrittenShowsAnUpdateThatReadsLack(t *testing.T) {
	with(t, 0, sandbox.Options{Variations: sandbox.Variations{LaggingReads: true}}, func(t *testing.T, f *fixture) {
		made, err := f.inv.Create(t.Context(), settings, nil)
		require.NoError(t, err)
		moved := settings
		moved.URL += "/moved"
		_, err = f.inv.Update(t.Context(), made.ID, settings, moved)
		require.NoError(t, err)
		found, err := f.inv.AsWritten(t.Context(), made.ID)
		require.NoError(t, err)
		assert.Equal(t, moved.URL, found.URL)
	})
}
