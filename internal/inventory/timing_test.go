package inventory_test

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

func TestInterruptedSecretCallIsRetriedOnlyIfInDoubt(t *testing.T) {
	with(t, 1, usual, func(t *testing.T, f *fixture) {
		ctx, interrupt := context.WithCancel(t.Context())
		time.AfterFunc(150*time.Millisecond, interrupt) // in the wait before the retry
		f.Inject(sandbox.RotateSecret, 1, sandbox.CutBody)
		rotation, err := f.inv.Rotate(ctx, f.ids[0], 1, "", nil)
		require.NoError(t, err)
		require.Error(t, ctx.Err())
		assert.Equal(t, f.Webhooks()[0].Secrets[0], rotation.Secret)

		f.Requests()
		_, err = f.inv.Rotate(ctx, f.ids[0], 1, "", nil)
		require.ErrorIs(t, err, context.Canceled)
		require.NotErrorAs(t, err, new(*transport.OutcomeUnknownError))
		assert.Zero(t, f.total())
	})
}

func TestGraceEndsBeforeARunnersSecondSignal(t *testing.T) {
	calls := map[string]func(context.Context, *fixture) error{
		"rotate": func(ctx context.Context, f *fixture) error {
			_, err := f.inv.Rotate(ctx, f.ids[0], 1, "", nil)
			return err
		},
		"create, and then rotate for its secret": func(ctx context.Context, f *fixture) error {
			f.Inject(sandbox.CreateWebhook, 1, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				<-time.After(4 * time.Second)
				sandbox.EditReply(func(reply sandbox.Object) { delete(reply, "secret") })(w, r, next)
			})
			made, err := f.inv.Create(ctx, settings, nil)
			return errors.Join(err, made.Problem)
		},
	}
	for name, call := range calls {
		with(t, 1, usual, func(t *testing.T, f *fixture) {
			ctx, interrupt := context.WithTimeout(t.Context(), time.Second)
			defer interrupt()
			f.Inject(sandbox.RotateSecret, 1, sandbox.Hang)
			started := time.Now()
			err := call(ctx, f)
			require.ErrorAs(t, err, new(*transport.OutcomeUnknownError), name)
			require.ErrorIs(t, err, context.Canceled, name)
			assert.Equal(t, 5*time.Second, time.Since(started)-time.Second, name)
		})
	}
}

func TestALargePlanFailsAboutAsSoonAsASmallOne(t *testing.T) {
	for name, fault := range map[string]sandbox.Fault{
		"503": sandbox.Status(503, ""), "hang": sandbox.Hang, "503 with a pause": sandbox.Status(503, "120"), "429": sandbox.Status(429, "20"),
	} {
		timeToFail := func(webhooks int) (spent time.Duration) {
			with(t, webhooks, usual, func(t *testing.T, f *fixture) {
				f.Inject(sandbox.AnyRoute, sandbox.Always, fault)
				started := time.Now()
				asTerraformWould(t, f.ids, func(id sursa.ID) error {
					_, err := f.cached(t.Context(), id)
					assert.Regexp(t, "gave up after attempt|would exceed the 5m0s", err)
					return nil
				})
				spent = time.Since(started)

				f.ClearFaults()
				<-time.After(3 * time.Minute)
				_, err := f.inv.API.Webhook(t.Context(), f.ids[0])
				assert.NoError(t, err, "nothing stays stuck")
			})
			return spent
		}
		assert.Less(t, timeToFail(100), timeToFail(10)*8/5, name) // the waits have jitter
	}
}

func TestWaitingForTheListCountsAgainstAReadsBudget(t *testing.T) {
	with(t, 10, usual, func(t *testing.T, f *fixture) {
		f.Inject(sandbox.AnyRoute, sandbox.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			pause := "70"
			if r.URL.Path == "/v1/webhooks" {
				pause = "10" // so the list is the last to give up
			}
			sandbox.Status(429, pause)(w, r, next)
		})
		started := time.Now()
		asTerraformWould(t, f.ids, func(id sursa.ID) error {
			_, err := f.cached(t.Context(), id)
			assert.ErrorContains(t, err, "would exceed the 5m0s")
			assert.NotContains(t, err.Error(), "a wait of", "no one pause was too long")
			return nil
		})
		assert.LessOrEqual(t, time.Since(started), transport.WaitBudget)
	})
}

func TestAReadOutlastsOneRefusalAfterWaitingForABlockedList(t *testing.T) {
	with(t, 10, usual, func(t *testing.T, f *fixture) {
		started := time.Now()
		var wasRefused atomic.Bool
		f.Inject(sandbox.AnyRoute, sandbox.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			isLateRead := r.URL.Path != "/v1/webhooks" && time.Since(started) > time.Minute
			if r.URL.Path == "/v1/webhooks" || (isLateRead && !wasRefused.Swap(true)) {
				sandbox.Status(429, "10")(w, r, next)
				return
			}
			next.ServeHTTP(w, r)
		})
		asTerraformWould(t, f.ids, func(id sursa.ID) error {
			_, err := f.cached(t.Context(), id)
			return err
		})
		assert.True(t, wasRefused.Load())
	})
}

func TestANewWebhookIsNotTakenForDeletedWhateverTheClocksShow(t *testing.T) {
	for skew := -3 * time.Second; skew <= 3*time.Second; skew += 200 * time.Millisecond {
		for pause := time.Duration(0); pause < 5*time.Second; pause += 700 * time.Millisecond {
			options := sandbox.Options{Start: synctestStart.Add(skew), Lag: 5900 * time.Millisecond}
			options.LaggingReads = true
			with(t, 0, options, func(t *testing.T, f *fixture) {
				owner := f.inv.Owner(t.Context())
				made, err := f.inv.Create(t.Context(), settings, nil)
				require.NoError(t, err)
				saved := inventory.SavedWebhook{ID: made.ID, CreatedAt: made.CreatedAt, Owner: owner, WrittenAt: f.inv.API.Latest()}

				<-time.After(pause)
				f.newRun(f.APIKey())
				_, err = f.inv.Cached(t.Context(), saved, inventory.AnyVersion)
				require.NoError(t, err, "skew %s, pause %s", skew, pause)
			})
		}
	}
}
