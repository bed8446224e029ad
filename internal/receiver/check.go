package receiver

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Verdict is how a probe went.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "pass"
	Failed  Verdict = "FAIL"
	Skipped Verdict = "skipped" // it would say nothing, after what has failed
)

// Finding is one line of a check's report.
type Finding struct {
	Must    string  `json:"must"` // accept, refuse or never
	Probe   string  `json:"probe"`
	Verdict Verdict `json:"result"`
	Answer  string  `json:"answer,omitempty"`
	Fix     string  `json:"fix,omitempty"`
}

// Report is what [Sender.Check] found.
type Report struct {
	Passed   bool      `json:"passed"`
	Findings []Finding `json:"probes"`
	Unseen   []string  `json:"not_checked"` // what cannot be seen from outside
}

// taboos are answers that fail a receiver whichever probe gets them.
var taboos = []struct {
	name, fix string
	isBroken  func(Answer) bool
}{
	{"answer 410", "Never answer 410: Sursa then disables the webhook for good. Answer 2xx to what you skip, and 401 to a bad signature.",
		func(a Answer) bool { return a.Status == http.StatusGone }},
	{"redirect", "Sursa follows no redirect. Use the final URL, and keep any login page away from it.", Answer.isRedirect},
	{"take 10 seconds", "Answer within 10 seconds: store the event, and do slow work afterwards.",
		func(a Answer) bool { return a.Failure == TimedOut || a.Duration >= AnswerTimeout }},
}

// Check runs Sursa's checklist for receivers. It is an error if the receiver cannot be reached at all.
func (s *Sender) Check(ctx context.Context) (Report, error) {
	p := prober{sender: s, secret: s.Secrets[0]}
	p.plain = p.signed(0, p.secret)
	first := s.Post(ctx, p.plain, never)
	if first.IsUnreachable() {
		return Report{}, cmp.Or[error](ctx.Err(), &NotAcceptedError{Answer: first})
	}
	report := Report{Findings: []Finding{plainProbe.judge(first)}, Unseen: unseen(p)}
	answers := []Answer{first}
	if first.Status/100 == 4 || first.Status/100 == 5 {
		report.Findings[0].Fix = s.diagnose(ctx, p)
	}
	for _, next := range probes {
		finding := Finding{Must: next.must(), Probe: next.name, Verdict: Skipped}
		if first.Accepted() && ctx.Err() == nil {
			answer := s.Post(ctx, next.build(p), never)
			finding = next.judge(answer)
			answers = append(answers, answer)
		}
		report.Findings = append(report.Findings, finding)
	}
	for _, taboo := range taboos {
		finding := Finding{Must: "never", Probe: taboo.name, Verdict: Passed}
		if i := slices.IndexFunc(answers, taboo.isBroken); i >= 0 {
			finding.Verdict = Failed
			finding.Answer = answers[i].String()
			finding.Fix = taboo.fix
		}
		report.Findings = append(report.Findings, finding)
	}
	report.Passed = !slices.ContainsFunc(report.Findings, func(f Finding) bool { return f.Verdict != Passed })
	return report, ctx.Err()
}

func (p probe) must() string {
	if p.mustAccept {
		return "accept"
	}
	return "refuse"
}

func (p probe) judge(answer Answer) Finding {
	finding := Finding{Must: p.must(), Probe: p.name, Verdict: Passed, Answer: fmt.Sprint("answered ", answer.Status)}
	switch {
	case answer.Status == 0: // no refusal either, since the receiver may have crashed
		finding.Verdict = Failed
		finding.Answer = answer.String()
		finding.Fix = "Answer this request with a status. " + p.fix
	case answer.Accepted() != p.mustAccept:
		finding.Verdict = Failed
		finding.Answer = answer.brief()
		finding.Fix = p.fix
	}
	return finding
}

// diagnose says why a plain delivery may have been refused.
func (s *Sender) diagnose(ctx context.Context, p prober) string {
	for _, flaw := range diagnoses {
		if ctx.Err() == nil && s.Post(ctx, flaw.build(p), never).Accepted() {
			return flaw.fix
		}
	}
	return plainProbe.fix + " A Standard Webhooks library needs the secret in its standard spelling."
}

func unseen(p prober) []string {
	limits := []string{"that it stores an event before it answers", "that it skips duplicates, and events older than what it holds"}
	if !strings.ContainsAny(p.encodedKey(), "-_") {
		limits = append(limits, "if it uses webhook-signature, that it decodes a secret with - or _ in it, since this one has neither")
	}
	return limits
}
