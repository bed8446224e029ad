package inventory_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestWhatAMissingWebhookMeans(t *testing.T) {
	sameKey := func(f *fixture) string { return f.APIKey() }
	newKey := func(f *fixture) string { return f.AddAPIKey() }
	othersKey := func(f *fixture) string { return f.AddOrganisation().APIKey() }
	for name, c := range map[string]struct {
		feedHasEvent, ownerIsSaved bool
		key                        func(*fixture) string
		want                       error
	}{
		"the owner's key":                    {false, true, sameKey, inventory.ErrDeleted},
		"a new key of the organisation":      {true, true, newKey, inventory.ErrDeleted},
		"a new key, while the feed is empty": {false, true, newKey, inventory.ErrOtherOwner},
		"another organisation's key":         {true, true, othersKey, inventory.ErrOtherOwner},
		"state that names no owner":          {true, false, sameKey, inventory.ErrNoOwner},
	} {
		t.Run(name, func(t *testing.T) {
			with(t, 0, usual, func(t *testing.T, f *fixture) {
				if c.feedHasEvent {
					f.Publish(sandbox.Event{Type: "card.published"})
				}
				saved := inventory.SavedWebhook{ID: "404"}
				if c.ownerIsSaved {
					saved.Owner = f.inv.Owner(t.Context())
				}
				f.newRun(c.key(f))
				_, err := f.inv.Cached(t.Context(), saved, inventory.AnyVersion)
				assert.ErrorIs(t, err, c.want)
			})
		})
	}
}

func TestOnlyAWriteCompletesTheOwnerOfAKnownKey(t *testing.T) {
	with(t, 0, usual, func(t *testing.T, f *fixture) {
		recorded := f.inv.Owner(t.Context())
		f.Publish(sandbox.Event{Type: "card.published"})
		f.newRun(f.APIKey())
		f.Requests()
		assert.Equal(t, recorded, f.inv.OwnerAfterRead(t.Context(), recorded))
		assert.Zero(t, f.total())
		assert.EqualValues(t, "1", f.inv.OwnerForWrite(t.Context(), recorded).OrgID)
	})
}

func TestTroubleWithTheFeedStopsNoOtherWorkAndIsNotRemembered(t *testing.T) {
	for name, fault := range map[string]sandbox.Fault{
		"503": sandbox.Status(503, ""), "429": sandbox.Status(429, "200"), "403": sandbox.Status(403, ""), "hang": sandbox.Hang,
	} {
		t.Run(name, func(t *testing.T) {
			with(t, 0, usual, func(t *testing.T, f *fixture) {
				f.Publish(sandbox.Event{Type: "card.published"})
				f.Inject(sandbox.ListEvents, sandbox.Always, fault)
				started := time.Now()
				for range 5 {
					assert.Empty(t, f.inv.Owner(t.Context()).OrgID)
					made, err := f.inv.Create(t.Context(), settings, nil)
					require.NoError(t, err)
					_, err = f.cached(t.Context(), made.ID)
					require.NoError(t, err)
				}
				assert.LessOrEqual(t, time.Since(started), 3*time.Second, "on the fake clock: ten requests, and 2 s of patience")

				f.ClearFaults()
				<-time.After(time.Hour)
				_, err := f.inv.Find(t.Context(), "404")
				require.ErrorContains(t, err, "no webhook has the id")
				assert.EqualValues(t, "1", f.inv.Owner(t.Context()).OrgID)
			})
		})
	}
}

func TestTheSameOrganisationNumberAtAnotherEndpointIsAnotherOwner(t *testing.T) {
	with(t, 0, usual, func(t *testing.T, f *fixture) {
		f.Publish(sandbox.Event{Type: "card.published"})
		saved := inventory.SavedWebhook{ID: "404", Owner: f.inv.Owner(t.Context())}
		f.newRunAt("http://127.0.0.1:2", f.APIKey())
		_, err := f.inv.Cached(t.Context(), saved, inventory.AnyVersion)
		assert.ErrorIs(t, err, inventory.ErrOtherOwner)
	})
}

func TestOnlyAnotherKeyHasToReadBeforeItDeletes(t *testing.T) {
	with(t, 1, usual, func(t *testing.T, f *fixture) {
		saved := inventory.SavedWebhook{ID: f.ids[0], Owner: f.inv.Owner(t.Context())}
		f.Requests()
		assert.NoError(t, f.inv.ConfirmOwner(t.Context(), saved))
		assert.Zero(t, f.total())
		f.newRun(f.AddOrganisation().APIKey())
		assert.ErrorIs(t, f.inv.ConfirmOwner(t.Context(), saved), inventory.ErrOtherOwner)
	})
}
