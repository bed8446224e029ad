package recovery_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestNoWebhookIsSkippedWhenOneIsDeletedBetweenTwoPages(t *testing.T) {
	on(t, func(t *testing.T, w *world) {
		for range 249 {
			w.register()
		}
		w.Inject(sandbox.ListWebhooks, 1, func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			next.ServeHTTP(rw, r)
			w.Admin("DELETE", "/v1/webhooks/"+w.id, "")
		})
		assert.Len(t, w.fleet(usualRules).CheckAll(t.Context()).Rows, 249)

		w.Inject(sandbox.ListWebhooks, sandbox.Always, sandbox.Status(405, ""))
		report := w.fleet(usualRules).CheckAll(t.Context())
		require.Error(t, report.Err())
		assert.False(t, report.Healthy())
	}, "offset-cursors")
}

func TestEveryWebhookIsReadUnderARateLimit(t *testing.T) {
	for _, variations := range []string{"", "no-retry-after", "zero-retry-after", "fixed-window", "fixed-window,no-retry-after"} {
		for _, perSecond := range []int{1, 5} {
			synctest.Test(t, func(t *testing.T) {
				options := acc.Playing(variations)
				options.RateLimit, options.Latency = perSecond, 100*time.Millisecond
				w := newWorld(t.Context(), t, options)
				defer w.end()
				for range 199 {
					w.register()
				}
				started := time.Now()
				report := w.fleet(usualRules).CheckAll(t.Context())
				require.NoError(t, report.Err(), "%q at %d", variations, perSecond)
				assert.Len(t, report.Rows, 200)
				assert.LessOrEqual(t, w.Requests()[sandbox.AnyRoute], 301, "%q at %d: one refusal per two requests", variations, perSecond)
				assert.Less(t, time.Since(started).Seconds(), 1.3*201/float64(perSecond), "%q at %d, on the fake clock", variations, perSecond)
			})
		}
	}
}

func TestWhenSursaIsDownAFleetFailsAboutAsSoonAsOneWebhook(t *testing.T) {
	for _, route := range []sandbox.Route{sandbox.AnyRoute, sandbox.ListDeliveries, sandbox.TestWebhook} {
		on(t, func(t *testing.T, w *world) {
			var names []string
			for range 600 {
				w.register()
				names = append(names, w.id)
			}
			w.Inject(route, sandbox.Always, sandbox.Status(503, ""))
			started := time.Now()
			fleet := w.fleet(usualRules)
			failures := fleet.ToRecover(t.Context(), names).Each(func(found recovery.Health) error {
				plan, err := recovery.Recovery{Inventory: fleet.Inventory}.Plan(t.Context(), found)
				if err != nil {
					return err
				}
				return plan.Run(t.Context())
			})
			assert.Len(t, failures, 600)
			assert.NotContains(t, failures, nil)
			assert.Less(t, time.Since(started), 32*time.Second, "on the fake clock; one call's retries take up to 16 s")
		})
	}
}
