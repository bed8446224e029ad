package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/receiver"
)

func (a *App) checkCommand() *cli.Command {
	return &cli.Command{
		Name:  "check",
		Usage: "run Sursa's checklist against a receiver",
		Description: "Posts test events that the receiver must accept, and forged ones that it must refuse. It says what to change,\n" +
			"and exits 2 if the receiver fails, 1 if it cannot tell, and 0 if it passes, with a caution or not.\n" +
			"It is safe against a live receiver, and needs no API key.\n\n" +
			example("check -to http://localhost:8080 -secret-file secret.txt"),
		Flags:  postingFlags(jsonFlag()),
		Action: a.check,
	}
}

func (a *App) check(ctx context.Context, command *cli.Command) error {
	if err := noArguments(command); err != nil {
		return err
	}
	sender, err := a.sender(ctx, command)
	if err != nil {
		return err
	}
	report, err := sender.Check(ctx)
	if err != nil {
		return err
	}
	if command.Bool("json") {
		err = a.printJSON(report)
	} else {
		a.printCheck(report)
	}
	switch {
	case err != nil || report.Passed:
		return err
	case report.Verdict == receiver.CannotTell:
		advice := "Run check again once it answers."
		if report.Last.IsMisconfigured() {
			advice = hintFor(report.Last)
		}
		return advised{errors.New("cannot tell whether the receiver is right"), advice}
	}
	return errReported
}

var checkHeadlines = map[receiver.Verdict]string{
	receiver.Passed:     "The receiver passes.",
	receiver.Caution:    "The receiver passes, with a caution.",
	receiver.CannotTell: "Cannot tell.",
	receiver.Failed:     "The receiver fails.",
}

func (a *App) printCheck(report receiver.Report) {
	first, others := "", report.Fixes
	if len(others) > 0 {
		first = others[0]
		others = others[1:]
	}
	a.printf("%s", strings.TrimSpace(checkHeadlines[report.Verdict]+" "+first))
	a.printf("")
	shown := a.newTable(a.Clock.Now(), "RESULT", "MUST", "PROBE", "THE RECEIVER")
	for _, finding := range report.Findings {
		shown.add(finding.Verdict == receiver.Failed, string(finding.Verdict), finding.Must, finding.Probe, finding.Answer)
	}
	a.printTable(shown)
	a.printList("After that:", others)
	a.printList("This cannot be seen from outside, so check it yourself:", report.Unseen)
}

func (a *App) printList(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	a.printf("")
	a.printf("%s", heading)
	for _, item := range items {
		a.printf("- %s", item)
	}
}
