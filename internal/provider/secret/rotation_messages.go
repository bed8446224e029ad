package secret

import (
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/rotation"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// wording is what the warnings about one decision share.
type wording struct {
	decision    rotation.Decision
	config      rotation.Config
	state       rotation.State
	webhook     string
	overlapEnd  time.Time
	secretSince time.Time // of the secret that signs now
}

// warnings turns a decision into what the plan has to say.
func warnings(decision rotation.Decision, config rotation.Config, state rotation.State, report rotation.Report) diag.Diagnostics {
	w := wording{decision: decision, config: config, state: state, webhook: "webhook " + state.WebhookID, overlapEnd: state.OverlapEnd, secretSince: state.LatestKnown()}
	if !state.Describes(config) {
		w.webhook = "webhook " + config.WebhookID.Value
		w.overlapEnd = report.OverlapEnd
		w.secretSince = report.SecretSince
	}
	var diags diag.Diagnostics
	if summary, detail := w.ofReason(); summary != "" {
		diags.AddWarning(summary, detail)
	}
	for _, hazard := range decision.Hazards {
		diags.AddWarning(w.ofHazard(hazard))
	}
	return diags
}

// verb is "This plan rotates", or "This plan may rotate" while that depends on something.
func verb(isCertain bool, base string) string {
	if isCertain {
		return "This plan " + base + "s"
	}
	return "This plan may " + base
}

func (w wording) isDecided() bool { return w.decision.Step != rotation.DecideAtApply }

// whyAnApplyStops stands beside Terraform's own error, which calls this a bug in the provider.
const whyAnApplyStops = "If an apply stops over cuts_overlap_short, its plan could not see this webhook yet, and so did not warn you. " +
	"Nothing was rotated. Plan again, and if webhook_id is still not known then, apply what it depends on with -target first. " +
	"If no plan ever knows it, write the id itself into webhook_id, or wait until the overlap has ended."

func (w wording) ofReason() (summary, detail string) {
	since := duration.Text(w.secretSince)
	// This names the secret by its time. After a killed rotation, the one that receivers hold is not the one to keep.
	howToKeep := "If you have the secret that Sursa issued at " + since + ", you can keep it instead: import this resource " +
		"(after terraform state rm, if it is in state), and give it existing_secret_wo."
	switch w.decision.Reason {
	case rotation.FirstRotation, rotation.SecretNotGiven:
		detail = fmt.Sprintf("This resource gives %s a new secret. Its receivers must switch to it %s.", w.webhook, w.deadline())
		if !slices.Contains(w.decision.Hazards, rotation.CutsOverlap) { // an open overlap may be that of a killed apply
			detail += "\n\n" + howToKeep
		}
		if w.decision.Reason == rotation.FirstRotation && w.decision.MayCutOverlap() {
			detail += "\n\n" + whyAnApplyStops
		}
		return verb(w.isDecided(), "rotate") + " the secret of an existing webhook", detail
	case rotation.ReplyLost:
		detail = fmt.Sprintf(
			"An earlier apply asked for a new secret for %s and got no answer. Apply soon, to fetch that secret while the previous one still signs. "+
				"Only if Sursa cannot give it any more does this rotate again, which ends the previous one at once.", w.webhook)
		if w.state.Notes.OverlapUnknown {
			detail += "\n\nSursa reports no rotations, so it cannot show that the lost secret is still current. " +
				"If anyone may have rotated since, or this state is from a backup, change a trigger before you apply."
		}
		return "This plan finishes a rotation whose reply was lost", detail
	case rotation.RotatedOrKilled:
		return "This plan replaces a secret that was superseded", fmt.Sprintf(
			"The secret of %s was rotated, and the new one is not in state. If an apply of this same change was killed, "+
				"this one fetches its secret and rotates nothing. Otherwise it rotates again.", w.webhook)
	case rotation.RotatedElsewhere:
		return verb(w.isDecided(), "replace") + " a secret that was superseded", fmt.Sprintf(
			"The secret of %s was rotated outside this resource, so it takes another rotation to get one. %s\n\n"+
				"If every plan says this, look for a second sursa_webhook_secret_rotation for the same webhook, "+
				"here or in another configuration. Two of them supersede each other for ever: remove one.", w.webhook, howToKeep)
	}
	return "", ""
}

func (w wording) deadline() string {
	overlap := w.config.OverlapHours
	if overlap.Unknown {
		return "before the overlap ends"
	}
	if overlap.Value == 0 {
		return "at once, since overlap_hours is 0"
	}
	return fmt.Sprintf("within the overlap of %d hours, and before any revocation", overlap.Value)
}

func (w wording) nextRotation() string {
	next := rotation.NextRotation(w.secretSince, w.config.Period.Value)
	if next.IsZero() || !w.isDecided() {
		return ""
	}
	return " This apply does not rotate; any later one does from " + duration.Text(next) + " on."
}

func (w wording) ofHazard(hazard rotation.Hazard) (summary, detail string) {
	isOverlapKnown := !w.config.OverlapHours.Unknown
	switch hazard {
	case rotation.AnyWebhook:
		return "This plan may rotate the secret of a webhook that is not known yet",
			"webhook_id is known only after apply. If this resource manages that webhook already, there is nothing to do. " +
				"If this plan creates it, its receiver needs the new secret.\n\n" +
				"If the id turns out to be that of another webhook, that one gets a new secret, which cuts short an overlap that it has open. Its receivers must switch " + w.deadline() + "."
	case rotation.TrustsSecret:
		detail = fmt.Sprintf("No call can check existing_secret_wo. Sursa's current secret for %s dates from %s, so make sure that yours is not older. "+
			"A receiver with an older one works only until the overlap ends.%s", w.webhook, duration.Text(w.secretSince), w.nextRotation())
		if !w.overlapEnd.IsZero() {
			detail += "\n\nAn overlap is open, so a receiver that works today may hold the previous secret, and would pass a confirmation with it. " +
				"A sursa_webhook_secret_revocation in this plan then ends that secret at once. Unless you are sure, apply without the revocation."
		}
		if w.state.Status == rotation.Superseded {
			detail += "\n\nThe webhook was rotated after this resource adopted a secret. " +
				"If nobody has the new one, do not apply this: put back the triggers of an apply that was killed, or else leave the argument out."
		}
		return verb(w.isDecided(), "adopt") + " a secret on trust", detail
	case rotation.NoOverlap:
		return verb(w.isDecided() && isOverlapKnown, "rotate") + " a secret with no overlap", fmt.Sprintf(
			"With overlap_hours at 0, the receivers of %s refuse deliveries until they have the new secret, and Sursa retries those. "+
				"To avoid that, keep an overlap and end it with a sursa_webhook_secret_revocation that depends on a confirmation.", w.webhook)
	case rotation.Revokes:
		return verb(w.isDecided() && isOverlapKnown, "revoke") + " a webhook's previous secret", fmt.Sprintf(
			"When overlap_hours changes to 0, the previous secret of %s stops working at once instead of at %s. "+
				"Make sure that every receiver has the current secret.", w.webhook, duration.Text(w.overlapEnd))
	}

	const advice = "Rotating again ends that secret at once, so make sure that no receiver still depends on it."
	if w.overlapEnd.IsZero() || w.state.Notes.OverlapUnknown {
		return "This plan may cut an overlap short", fmt.Sprintf("Sursa does not say whether %s has a previous secret that still signs. %s", w.webhook, advice)
	}
	summary = verb(w.isDecided(), "cut") + " an overlap short"
	if w.decision.Reason == rotation.RotatedOrKilled {
		summary += ", unless it finishes a killed apply"
	}
	return summary, fmt.Sprintf("The previous secret of %s is valid until %s. %s", w.webhook, duration.Text(w.overlapEnd), advice)
}

func refusal(reason rotation.Reason, state rotation.State, configured sursa.ID) diag.Diagnostic {
	if reason == rotation.GivenSuperseded {
		return supersededExistingSecret(state)
	}
	if reason == rotation.OtherWebhookNamed {
		return diag.NewErrorDiagnostic("A rotation was imported for another webhook", fmt.Sprintf(
			"It was imported for webhook %s, but its webhook_id is %s. Correct the one that is wrong. "+
				"If the import is in state already, undo it with terraform state rm.", state.WebhookID, configured))
	}
	advice := "Plan and apply again, with refresh on."
	if state.Status == rotation.Imported {
		advice = "An existing_secret_wo from before that rotation is superseded: get the new secret, or leave it out. " + advice
	}
	return diag.NewErrorDiagnostic("The secret of webhook "+string(configured)+" was rotated elsewhere since the plan",
		"Sursa reports a later rotation than the plan saw. Going on could end the secret that the receivers hold, so nothing was changed. "+advice)
}
