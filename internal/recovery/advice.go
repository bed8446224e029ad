package recovery

import (
	"slices"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Advice is what is wrong with a webhook, and what to do about it, in order.
type Advice struct {
	Webhook  sursa.Webhook
	Findings []Finding
	Remedies []Remedy
}

func (a Advice) finding(findings ...Finding) Advice {
	a.Findings = slices.Concat(a.Findings, findings)
	return a
}

func (a Advice) advising(remedies ...Remedy) Advice {
	a.Remedies = slices.Concat(a.Remedies, remedies)
	return a
}

// Sentences returns the findings, and then the remedies as a front words them.
func (a Advice) Sentences(word func(sursa.Webhook, Remedy) string) []string {
	var sentences []string
	for _, finding := range a.Findings {
		sentences = append(sentences, finding.String())
	}
	for _, remedy := range a.Remedies {
		sentences = append(sentences, word(a.Webhook, remedy))
	}
	return sentences
}

// BadAnswer is an error that lies with the receiver or the webhook, not with the asking.
type BadAnswer struct{ Advice }

// Error leaves the remedies to the front.
func (e *BadAnswer) Error() string {
	return strings.Join(Advice{Findings: e.Findings}.Sentences(nil), " ")
}

// Advice is empty for a healthy webhook.
func (h Health) Advice() Advice {
	advice := Advice{Webhook: h.Webhook}
	switch h.Problem {
	case NoProblem:
		return advice
	case Missing:
		return advice.finding(NoSuchWebhook).advising(Recreate{})
	case Unknown:
		if h.Err != nil {
			return advice.finding(Unreadable{h.Err})
		}
		return advice.finding(UnknownStatus{h.Webhook.Status})
	case Disabled:
		return advice.finding(IsDisabled).advising(Replace{Then: h.Missed()})
	case Stalled:
		return advice.finding(QueueIsStalled).advising(Recover{}, h.bypass())
	case OldSecret:
		if issuedAt := h.Webhook.SecretIssuedAt(); !issuedAt.IsZero() {
			return advice.finding(SecretIsOld{issuedAt})
		}
		return advice.finding(SecretAgeUnknown)
	}

	if h.Problem == HasExhausted && len(h.Refused) == h.Exhausted {
		return h.withRefusals(advice)
	}
	if h.Exhausted > 0 {
		advice = advice.finding(h.gaveUp)
	}
	for _, refusal := range h.Refused {
		if refusal.Event != h.gaveUp.First {
			advice = advice.finding(refusal)
		}
	}
	if h.LastAttempt.Succeeded() || h.LastAttempt.AttemptedAt.IsZero() {
		return advice.advising(Recover{})
	}
	return advice.advising(Recover{First: fixFor(h.LastAttempt.Outcome)})
}

// withRefusals keeps such events out of the ordered queue until the receiver has been seen to accept them.
func (h Health) withRefusals(advice Advice) Advice {
	for _, refusal := range h.Refused {
		alone := Replay{Events: []sursa.ID{refusal.Event}, Webhook: h.Webhook.ID}
		advice = advice.finding(refusal).advising(TryOutsideQueue{Event: refusal.Event, Replay: alone}, GiveUp{Event: refusal.Event})
	}
	return advice
}

// bypass leaves out the given events, and those that the receiver refuses.
func (h Health) bypass(skipped ...sursa.ID) Bypass {
	skipped = slices.Clone(skipped)
	for _, refusal := range h.Refused {
		skipped = append(skipped, refusal.Event)
	}
	return Bypass{Replay{Webhook: h.Webhook.ID, Since: h.missedSince(), Skip: skipped, KeepsGoing: true}}
}

// Missed selects what a webhook has missed, for when the webhook itself is gone.
func (h Health) Missed() Replay {
	return Replay{Since: h.missedSince(), Types: h.Webhook.EventSet(), IsThin: strings.EqualFold(h.Webhook.Payload, "thin")}
}

// missedSince is zero if the log does not show where the trouble began.
func (h Health) missedSince() time.Time {
	if h.oldestUndelivered.IsZero() || h.mayHaveLostOlder || h.Err != nil {
		return time.Time{}
	}
	return h.oldestUndelivered.Add(-time.Minute) // a delivery is queued a moment after its event
}
