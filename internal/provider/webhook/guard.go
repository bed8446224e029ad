package webhook

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// A renamed resource is destroyed and created at the same time, so a twin gets a moment to go.
const (
	twinRechecks        = 2
	twinRecheckInterval = time.Second
)

const duplicateAdvice = `Webhook %[1]s has the same URL, events and payload, so a second one would deliver every event twice. ` +
	`An apply that was killed may have left it behind. To adopt it, add this block, with the resource's own address:

  import {
    to = sursa_webhook.NAME
    id = %[1]q
  }

If two resources in your configuration have this URL, remove one. If you renamed the resource without a moved block, ` +
	`this apply destroys the old webhook: apply again.

Set allow_duplicate = true if you want both webhooks, or if the plan says "create replacement and then destroy". ` +
	`That order comes from create_before_destroy, on this resource or on any that depends on it.`

// duplicateGuard makes identical creates take turns, so that the later one sees the earlier.
type duplicateGuard struct{ locks sync.Map }

func (g *duplicateGuard) lock(settings sursa.Settings) (unlock func()) {
	stored, _ := g.locks.LoadOrStore(settings.DeliveryKey(), &sync.Mutex{})
	mu := stored.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

func refuseDuplicates(ctx context.Context, client *sursa.Client, plan facts) (diags diag.Diagnostics) {
	wanted := plan.settings()
	candidates, err := client.WebhooksByURL(ctx, wanted.URL)
	if errors.Is(err, sursa.ErrNoList) {
		diags.AddWarning("Could not check for a duplicate webhook",
			diagnostic.Sentence(err.Error())+"\n\nThe webhook "+plan.name()+" is created without that check.")
		err = nil
	}
	for _, candidate := range candidates {
		var isTwin bool
		if isTwin, err = staysTwin(ctx, client, candidate, wanted); err != nil {
			break
		} else if isTwin {
			diags.AddError("The webhook "+plan.name()+" exists already", fmt.Sprintf(duplicateAdvice, candidate.ID))
			return diags
		}
	}
	if err != nil {
		diags.Append(diagnostic.Failure("Could not check for a duplicate of the webhook "+plan.name(),
			fmt.Errorf("%w. Nothing was created; allow_duplicate = true skips this check", err)))
	}
	return diags
}

// staysTwin tells whether a webhook delivers the wanted events to the wanted URL, and goes on doing so.
func staysTwin(ctx context.Context, client *sursa.Client, other sursa.Webhook, wanted sursa.Settings) (bool, error) {
	for recheck := 0; other.DeliveryKey() == wanted.DeliveryKey(); recheck++ {
		if recheck == twinRechecks {
			return true, nil
		}
		err := client.Sleep(ctx, twinRecheckInterval)
		if err == nil {
			other, err = client.Webhook(ctx, other.ID)
		}
		if errors.Is(err, sursa.ErrGone) {
			break
		} else if err != nil {
			return false, err
		}
	}
	return false, nil
}
