package cli

import (
	"context"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/receiver"
)

func (a *App) checkCommand() *cli.Command {
	return &cli.Command{
		Name:  "check",
		Usage: "run Sursa's checklist against a receiver",
		Description: "Posts test events that the receiver must accept, and forged ones that it must refuse. For each that\n" +
			"fails it says what to change, and then exits 2. It is safe against a live receiver, and needs no API key.\n\n" +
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
	if err == nil && !report.Passed {
		return errReported
	}
	return err
}

func (a *App) printCheck(report receiver.Report) {
	shown := a.newTable(a.Clock.Now(), "RESULT", "MUST", "PROBE", "THE RECEIVER")
	var fixes []string
	for _, finding := range report.Findings {
		shown.add(finding.Verdict == receiver.Failed, string(finding.Verdict), finding.Must, finding.Probe, finding.Answer)
		if finding.Fix != "" && !slices.Contains(fixes, finding.Fix) {
			fixes = append(fixes, finding.Fix)
		}
	}
	a.printTable(shown)
	a.printf("")
	if report.Passed {
		a.printf("The receiver passes.")
	} else {
		a.printf("The receiver fails. To fix it:")
	}
	for _, fix := range fixes {
		a.printf("- %s", fix)
	}
	a.printf("")
	a.printf("This cannot be seen from outside, so check it yourself:")
	for _, unseen := range report.Unseen {
		a.printf("- %s", unseen)
	}
}
