package secret

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/provider/providerdata"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// rotationApply is one create or update of a rotation resource. For a create, what was saved is zero.
type rotationApply struct {
	inv   *inventory.Inventory
	diags *diag.Diagnostics

	plan           rotationModel // gets the new outputs
	existingSecret types.String
	saved          outputs // as they were
	state          rotation.State
	webhook        inventory.SavedWebhook

	config rotation.Config
	report rotation.Report
	// unrotated is what every write depends on: that nobody has rotated since the report.
	unrotated *inventory.Precondition
}

// errRotatedMeanwhile stops a write that had to wait so long that someone else's rotation came first.
var errRotatedMeanwhile = errors.New("someone else rotated it while this apply waited for its turn, so nothing was changed; plan and apply again")

func (a *rotationApply) run(ctx context.Context) {
	a.config = a.plan.config(a.existingSecret)
	id := a.plan.webhookID()
	ctx = providerdata.ForWebhook(ctx, id)
	// First, so that bad recipients cannot cost a secret.
	seal, err := newSealer(a.config.Recipients.Value)
	if err != nil {
		a.diags.AddError("Invalid age_recipients", diagnostic.Sentence(err.Error()))
		return
	}
	if err := a.readWebhook(ctx); err != nil {
		a.diags.Append(diagnostic.LookupFailure("Could not read webhook "+string(id), err, "webhook_id"))
		return
	}

	decision := rotation.Decide(a.config, a.state, a.report)
	logDecision(ctx, "Decided on a step", id, decision)
	if a.plan.CutsOverlap.IsUnknown() {
		a.plan.CutsOverlap = types.BoolValue(decision.MayCutOverlap())
	} else if !a.state.Describes(a.config) && decision.MayCutOverlap() {
		a.diags.Append(refusal(rotation.RotatedSincePlan, a.state, id))
		return
	}
	if decision.Revokes {
		if err := a.inv.Revoke(ctx, id, a.unrotated); err != nil {
			a.diags.Append(revocationFailure(id, err))
			return
		}
		a.state = a.state.Revoked()
		a.webhook.WrittenAt = a.inv.API.Latest()
	}
	switch decision.Step {
	case rotation.Refuse:
		a.diags.Append(refusal(decision.Reason, a.state, id))
	case rotation.Adopt:
		a.adopt(seal)
	case rotation.Rotate, rotation.FetchLost:
		a.rotate(ctx, seal)
	default:
		a.state = a.state.Kept(a.config)
		a.plan.outputs = a.saved.showing(a.state)
	}
}

// readWebhook reads afresh, since the shared list may be too old for a write.
func (a *rotationApply) readWebhook(ctx context.Context) error {
	if !a.state.Describes(a.config) {
		a.webhook = inventory.JustWritten(a.plan.webhookID())
	}
	if a.webhook.Owner.OrgID == "" {
		a.inv.StartIdentifying(ctx)
	}
	var first *sursa.Webhook
	a.unrotated = a.inv.Provided(a.webhook, func(live sursa.Webhook) error {
		if first == nil {
			first = &live
			return nil
		}
		if !a.report.StillHolds(a.reportOf(live)) {
			return errRotatedMeanwhile
		}
		return nil
	})
	if err := a.unrotated.Check(ctx); err != nil {
		return err
	}
	a.report = a.reportOf(*first)
	a.webhook.CreatedAt = first.CreatedAt
	a.webhook.Owner = a.inv.OwnerForWrite(ctx, a.webhook.Owner)
	return nil
}

func (a *rotationApply) reportOf(live sursa.Webhook) rotation.Report {
	made, isNew := a.inv.Created(live.ID)
	if isNew && made.RotatedAfter(live.SecretSince()) {
		live.RotatedAt.Value = made.RotatedAt.Value // create rotated to get its secret, and the read lags behind that
	}
	report := newReport(live, a.inv.API.Now())
	report.IsNew = isNew
	return report
}

func (a *rotationApply) adopt(seal sealer) {
	a.state = a.state.Adopted(a.config, a.report.Now)
	a.plan.outputs = a.saved.holding(issuedSecret.Value(a.existingSecret), seal, a.state)
	if a.state.Status == rotation.Due {
		a.diags.AddWarning("An adopted secret is overdue", fmt.Sprintf(
			"The secret of webhook %s dates from %s, which is longer ago than rotate_after allows. The next apply rotates it, "+
				"so make sure that receivers get the new one from this resource.", a.state.WebhookID, duration.Text(a.state.RotatedAt)))
	}
}

func (a *rotationApply) save(ctx context.Context, state *tfsdk.State, identity *tfsdk.ResourceIdentity, notes providerdata.PrivateState) {
	a.diags.Append(state.Set(ctx, a.plan)...)
	a.diags.Append(identity.Set(ctx, a.plan.identity())...)
	rotationNotes.Set(ctx, notes, a.state.Notes, a.diags)
	failedAttempt.Set(ctx, notes, a.state.Failed, a.diags)
	providerdata.SavedWebhook.Set(ctx, notes, a.webhook, a.diags)
}

// saveFailure keeps the key for the next apply, and has the next refresh wait for reads to show what it did.
func (a *rotationApply) saveFailure(ctx context.Context, notes providerdata.PrivateState, webhook inventory.SavedWebhook) {
	failedAttempt.Set(ctx, notes, a.state.Failed, a.diags)
	if gaveUpAt := a.state.Failed.GaveUpAt; gaveUpAt.After(webhook.WrittenAt) {
		webhook.WrittenAt = gaveUpAt
		providerdata.SavedWebhook.Set(ctx, notes, webhook, a.diags)
	}
}
