package inventory_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

var settings = sursa.Settings{URL: "https://hooks.example.com/new", Events: []string{"card.published"}, Payload: "full"}

type fixture struct {
	*sandbox.Server
	inv *inventory.Inventory
	ids []sursa.ID // oldest first
}

// with runs a test on synctest's clock, with the default settings and no network.
func with(t *testing.T, webhooks int, options sandbox.Options, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		options.Latency = 100 * time.Millisecond
		f := &fixture{Server: sandbox.New(options)}
		f.newRun(f.APIKey())
		for i := range webhooks {
			f.Admin("POST", "/v1/webhooks", fmt.Sprintf(`{"url":"https://hooks.example.com/%d","events":["card.published"]}`, i))
		}
		for _, webhook := range f.Webhooks() {
			f.ids = append(f.ids, sursa.ID(webhook.ID))
		}
		test(t, f)
		<-time.After(time.Hour) // for the page that may still be in flight
	})
}

var (
	usual         sandbox.Options
	synctestStart = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
)

func (f *fixture) newRun(apiKey string) { f.newRunAt("http://127.0.0.1:1", apiKey) }

func (f *fixture) newRunAt(endpoint, apiKey string) {
	f.inv = inventory.New(sursa.Config{
		Endpoint: endpoint, APIKey: apiKey,
		Config: transport.Config{MaxRetries: sursa.DefaultMaxRetries, Timeout: sursa.DefaultTimeout, Clock: transport.SystemClock{}, Network: f.Server},
	})
}

func (f *fixture) total() int { return f.Requests()[sandbox.AnyRoute] }

func (f *fixture) cached(ctx context.Context, id sursa.ID) (sursa.Webhook, error) {
	return f.inv.Cached(ctx, inventory.SavedWebhook{ID: id}, inventory.AnyVersion)
}

// duplicatesOfFirst takes the whole list.
func (f *fixture) duplicatesOfFirst(ctx context.Context) ([]sursa.Webhook, error) {
	first := settings
	first.URL = "https://hooks.example.com/0"
	return f.inv.Duplicates(ctx, "", first)
}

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
