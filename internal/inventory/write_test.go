package inventory_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func TestAWriteToANewWebhookOutlastsA404(t *testing.T) {
	described := settings
	described.Description = "x"
	for name, write := range map[string]func(context.Context, *inventory.Inventory, sursa.ID) error{
		"rotate": func(ctx context.Context, inv *inventory.Inventory, id sursa.ID) error {
			_, err := inv.Rotate(ctx, id, 1, "", nil)
			return err
		},
		"test": func(ctx context.Context, inv *inventory.Inventory, id sursa.ID) error {
			_, err := inv.Test(ctx, id)
			return err
		},
		"update": func(ctx context.Context, inv *inventory.Inventory, id sursa.ID) error {
			_, err := inv.Update(ctx, id, settings, described)
			return err
		},
		"revoke": func(ctx context.Context, inv *inventory.Inventory, id sursa.ID) error {
			return inv.Revoke(ctx, id, nil)
		},
		"delete": func(ctx context.Context, inv *inventory.Inventory, id sursa.ID) error { return inv.Delete(ctx, id) },
	} {
		t.Run(name, func(t *testing.T) {
			with(t, 0, sandbox.Options{Variations: sandbox.Variations{LateFirstWrite: true}}, func(t *testing.T, f *fixture) {
				made, err := f.inv.Create(t.Context(), settings, nil)
				require.NoError(t, err)
				require.NoError(t, write(t.Context(), f.inv, made.ID))
				assert.Equal(t, 3, f.total())

				made, err = f.inv.Create(t.Context(), settings, nil)
				require.NoError(t, err)
				f.newRun(f.APIKey())
				_, err = f.cached(t.Context(), made.ID)
				require.NoError(t, err)
				require.NoError(t, write(t.Context(), f.inv, made.ID), "also in the next run")
			})
		})
	}
}

func TestA404ForAnOlderWebhookIsFinal(t *testing.T) {
	with(t, 0, usual, func(t *testing.T, f *fixture) {
		assert.True(t, sursa.IsNotFound(f.inv.Revoke(t.Context(), "404", nil)))
		assert.Equal(t, 1, f.total())
	})
}

func TestARunSeesItsOwnWritesAlthoughReadsLag(t *testing.T) {
	with(t, 2, sandbox.Options{Variations: sandbox.Variations{LaggingReads: true}}, func(t *testing.T, f *fixture) {
		<-time.After(time.Minute)
		made, err := f.inv.Create(t.Context(), settings, nil)
		require.NoError(t, err)
		require.NoError(t, f.inv.Delete(t.Context(), f.ids[0]))

		listed, err := f.inv.List(t.Context(), inventory.Filter{})
		require.NoError(t, err)
		require.Len(t, listed.Rows, 2)
		assert.Equal(t, []sursa.ID{f.ids[1], made.ID}, []sursa.ID{listed.Rows[0].ID, listed.Rows[1].ID})
		found, err := f.inv.Find(t.Context(), settings.URL)
		require.NoError(t, err)
		assert.Equal(t, made.ID, found.ID)
		_, err = f.inv.Find(t.Context(), string(f.ids[0]))
		assert.ErrorContains(t, err, "no webhook has the id")
	})
}

func TestOnlyADuplicateThatStaysIsLasting(t *testing.T) {
	with(t, 0, usual, func(t *testing.T, f *fixture) {
		for range 2 {
			f.Admin("POST", "/v1/webhooks", `{"url":"`+settings.URL+`","events":["card.published"]}`)
		}
		time.AfterFunc(time.Second, func() { f.Admin("DELETE", "/v1/webhooks/1001", "") })
		_, err := f.inv.Create(t.Context(), settings, f.inv.Unique("", settings, nil))
		var duplicate *inventory.DuplicateError
		require.ErrorAs(t, err, &duplicate)
		assert.Equal(t, []sursa.ID{"1002"}, duplicate.IDs)
		assert.Zero(t, f.Requests()[sandbox.CreateWebhook])
	})
}
