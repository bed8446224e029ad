package receiver

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Verdict is how a probe went, or a whole check.
type Verdict string

// The verdicts.
const (
	Failed     Verdict = "FAIL"
	CannotTell Verdict = "cannot tell" // the answer was not the receiver's own
	Caution    Verdict = "caution"     // it keeps Sursa's rules, and may still miss an event
	Passed     Verdict = "pass"
)

var worstFirst = []Verdict{Failed, CannotTell, Caution, Passed}

// Finding is one line of a check's report.
type Finding struct {
	Must    string  `json:"must"` // accept, refuse or never
	Probe   string  `json:"probe"`
	Verdict Verdict `json:"result"`
	Answer  string  `json:"answer,omitempty"`
	Fix     string  `json:"fix,omitempty"`
}

// Report is what [Sender.Check] found. It leaves out the probes that would say nothing, after what has failed.
type Report struct {
	Passed   bool      `json:"passed"` // perhaps with a caution
	Verdict  Verdict   `json:"result"`
	Fixes    []string  `json:"fixes"` // each once, the most pressing first
	Findings []Finding `json:"probes"`
	Unseen   []string  `json:"not_checked"` // what cannot be seen from outside
	Last     Answer    `json:"-"`
}

// taboo is an answer that fails a receiver whichever probe gets it.
type taboo struct {
	name, fix string
	isBroken  func(Answer) bool
}

var taboos = []taboo{
	{"answer 410", "Never answer 410: Sursa then disables the webhook for good. Answer 2xx to what you skip, and 401 to a bad signature.",
		func(a Answer) bool { return a.Status == http.StatusGone }},
	{"redirect", "Sursa follows no redirect. Use the final URL, and keep any login page away from it.", Answer.isRedirect},
	{"take 10 seconds", "Answer within 10 seconds: store the event, and do slow work afterwards.",
		func(a Answer) bool { return a.Failure == TimedOut || a.Duration >= AnswerTimeout }},
}

// checker is a check under way.
type checker struct {
	prober
	findings []Finding
	answers  []Answer
}

// Check runs Sursa's checklist for receivers. An error means that it was interrupted.
func (s *Sender) Check(ctx context.Context) (Report, error) {
	c := checker{prober: prober{sender: s, secret: s.Secrets[0]}}
	c.plain = c.signed(0, c.secret)
	if answer := c.try(ctx, plainProbe); answer.Accepted() {
		c.tryTheRest(ctx)
	} else if c.findings[0].Fix == plainProbe.fix {
		c.findings[0].Fix = c.diagnose(ctx, answer)
	}
	c.judgeTaboos()
	return c.report(), ctx.Err()
}

func (c *checker) try(ctx context.Context, next probe) Answer {
	answer := c.sender.Post(ctx, next.build(c.prober), c.sender.whileBusy())
	c.answers = append(c.answers, answer)
	c.findings = append(c.findings, next.judge(answer))
	return answer
}

func (c *checker) tryTheRest(ctx context.Context) {
	for _, next := range probes {
		if slices.ContainsFunc(next.pointlessAfter, c.hasNotPassed) {
			continue
		}
		answer := c.try(ctx, next)
		finding := &c.findings[len(c.findings)-1]
		if next.must == accept && answer.Status != 0 && !answer.Accepted() && !c.sendPlain(ctx).Accepted() {
			// It refuses everything by now, so its refusals of forgeries prove nothing either.
			finding.Verdict = CannotTell
			finding.Fix = fixUnavailable
			c.findings = slices.DeleteFunc(c.findings, func(f Finding) bool { return f.Must == refuse && f.Verdict == Passed })
			return
		}
		if ctx.Err() != nil || finding.Verdict == CannotTell {
			return
		}
	}
}

// sendPlain tells a refusal of one probe from a rate limiter, or a receiver that has broken down.
func (c *checker) sendPlain(ctx context.Context) Answer {
	return c.sender.Post(ctx, c.signed(0, c.secret), c.sender.whileBusy())
}

// hasNotPassed is also true of a probe that was left out.
func (c *checker) hasNotPassed(name string) bool {
	return !slices.ContainsFunc(c.findings, func(f Finding) bool { return f.Probe == name && f.Verdict == Passed })
}

const fixUnavailable = "Something other than the receiver has answered, or nothing has. See that it is up, and that no proxy or rate limit holds these requests back."

func (p probe) judge(answer Answer) Finding {
	finding := Finding{Must: p.must, Probe: p.name, Verdict: Failed, Answer: answer.brief(), Fix: p.fix}
	breaksTaboo := slices.ContainsFunc(taboos, func(t taboo) bool { return t.isBroken(answer) })
	isUnavailable := answer.IsUnreachable() || (answer.Status != 0 && !answer.IsEvidence())
	switch {
	case answer.IsMisconfigured():
		finding.Verdict = CannotTell
		finding.Fix = "Check the URL's scheme, and the receiver's certificate."
	case isUnavailable:
		finding.Verdict = CannotTell
		finding.Fix = fixUnavailable
	case answer.Status != 0 && answer.Accepted() == (p.must == accept):
		return Finding{Must: p.must, Probe: p.name, Verdict: Passed, Answer: fmt.Sprint("answered ", answer.Status)}
	case p.isAdvisory:
		finding.Verdict = Caution
	case breaksTaboo && !answer.Accepted():
		finding.Fix = "" // the taboo's own row has it
	case answer.Status == 0: // no refusal either, since the receiver may have crashed
		finding.Fix = "Answer with a status when a request has " + p.name + ". The receiver seems to crash instead."
	}
	return finding
}

// diagnose says why a plain delivery was refused. It blames the secret only for an answer that can be about it.
func (c *checker) diagnose(ctx context.Context, answer Answer) string {
	switch {
	case answer.asksForLogin:
		return "It asks for a user name and password. Put them in the URL, as the webhook's has them."
	case answer.Status == http.StatusNotFound || answer.Status == http.StatusMethodNotAllowed:
		return "Check the URL's path: nothing takes a POST there."
	case !answer.RefusesSignature() && answer.Status != http.StatusInternalServerError:
		return "Answer 2xx to an event with \"test\": true. The receiver's log should say why it does not."
	}
	for _, flaw := range diagnoses {
		if ctx.Err() == nil && c.sender.Post(ctx, flaw.build(c.prober), c.sender.whileBusy()).Accepted() {
			return flaw.fix
		}
	}
	return plainProbe.fix
}

// judgeTaboos passes none unless the receiver has been put through its paces.
func (c *checker) judgeTaboos() {
	for _, t := range taboos {
		finding := Finding{Must: "never", Probe: t.name, Verdict: Passed}
		if i := slices.IndexFunc(c.answers, t.isBroken); i >= 0 {
			finding = Finding{Must: "never", Probe: t.name, Verdict: Failed, Answer: c.answers[i].String(), Fix: t.fix}
		}
		if finding.Verdict == Failed || c.answers[0].Accepted() {
			c.findings = append(c.findings, finding)
		}
	}
}

func (c *checker) report() Report {
	report := Report{Findings: c.findings, Fixes: []string{}, Unseen: []string{}, Last: c.answers[len(c.answers)-1]}
	for _, verdict := range worstFirst {
		for _, finding := range c.findings {
			if finding.Verdict != verdict {
				continue
			}
			report.Verdict = cmp.Or(report.Verdict, verdict)
			if finding.Fix != "" && !slices.Contains(report.Fixes, finding.Fix) {
				report.Fixes = append(report.Fixes, finding.Fix)
			}
		}
	}
	report.Passed = report.Verdict == Passed || report.Verdict == Caution
	if c.answers[0].Accepted() {
		report.Unseen = c.unseen()
	}
	return report
}

func (c *checker) unseen() []string {
	limits := []string{
		"that it stores an event before it answers",
		"that it skips duplicates, and events older than what it holds",
		"if it skips test events early, how it treats real ones that are thin, unknown or replayed; try those with send and replay",
	}
	if !strings.ContainsAny(c.encodedKey(), "-_") {
		limits = append(limits, "if it uses webhook-signature, that it decodes a secret with - or _ in it, since this one has neither")
	}
	return limits
}
