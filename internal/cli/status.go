package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (a *App) statusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "show which webhooks miss events, and what to do",
		ArgsUsage: "[WEBHOOK...]",
		Description: "Checks the named webhooks, or all, and lists them worst first. A webhook is healthy if each event that Sursa\n" +
			"queued for it has arrived or is on its way. Exits 2 if one has a problem, and 1 if one could not be read.\n\n" +
			example("status -failing-for 10m -max-secret-age 100d"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "since", DefaultText: "30d", Usage: "look back to this `TIME`: " + momentFormat},
			ignoreFlag(),
			&cli.StringFlag{Name: "failing-for", Usage: "a failure younger than this `SPAN` is no problem yet"},
			&cli.StringFlag{Name: "max-secret-age", Usage: "a secret older than this `SPAN`, or of unknown age, is a problem"},
			jsonFlag(),
			&cli.BoolFlag{Name: "prometheus", Usage: "print metrics, for the node exporter's textfile collector"},
		},
		Action: a.status,
	}
}

func ignoreFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "ignore", Usage: "leave out the webhook or event with this `ID`, in this run; repeatable"}
}

func parseRules(command *cli.Command) (recovery.Rules, error) {
	since, sinceErr := parseFlag(command, "since", duration.ParseMoment)
	ignore, ignoreErr := parseListFlag(command, "ignore", sursa.ParseID)
	failingFor, failingErr := parseFlag(command, "failing-for", duration.Parse)
	maxAge, ageErr := parseFlag(command, "max-secret-age", duration.ParsePositive)
	rules := recovery.Rules{Since: since, IgnoreWebhooks: ignore, IgnoreEvents: ignore, FailingFor: failingFor, MaxSecretAge: maxAge}
	return rules, cmp.Or(sinceErr, ignoreErr, failingErr, ageErr)
}

func (a *App) status(ctx context.Context, command *cli.Command) error {
	if command.Bool("json") && command.Bool("prometheus") {
		return errors.New("give either -json or -prometheus")
	}
	names := command.Args().Slice()
	rules, rulesErr := parseRules(command)
	inv, invErr := a.inventory()
	if err := cmp.Or(rulesErr, checkNames(names...), invErr); err != nil {
		if command.Bool("prometheus") { // so that an alert can tell that the check failed
			_ = writeMetrics(a.Stdout, recovery.Report{At: a.Clock.Now(), ListErr: err}) // the first error says more
		}
		return err
	}
	report := a.checkFleet(ctx, inv, names, rules)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if gap := recovery.BeyondFeed(rules.Since.Time(report.At), report.At); gap != "" {
		a.notef("%s", gap)
	}

	var err error
	switch {
	case command.Bool("prometheus"):
		err = writeMetrics(a.Stdout, report)
	case report.ListErr != nil && len(report.Rows) == 0:
	case command.Bool("json"):
		err = a.printJSON(newStatusJSON(report))
	default:
		a.printStatus(report)
	}
	if err := cmp.Or(err, report.Err()); err != nil || report.Healthy() {
		return err
	}
	return errReported
}

func (a *App) fleet(inv *inventory.Inventory, rules recovery.Rules) *recovery.Fleet {
	return &recovery.Fleet{Inventory: inv, Rules: rules, Progress: func(webhooks, deliveries int) {
		a.progressf("Checked %s, and read %s", count(webhooks, "webhook"), count(deliveries, "delivery"))
	}}
}

// checkFleet takes no names for all.
func (a *App) checkFleet(ctx context.Context, inv *inventory.Inventory, names []string, rules recovery.Rules) recovery.Report {
	defer a.endProgress()
	if len(names) > 0 {
		return a.fleet(inv, rules).Check(ctx, names)
	}
	report := a.fleet(inv, rules).CheckAll(ctx)
	if report.ListErr == nil && len(report.Rows) == 0 && len(rules.IgnoreWebhooks) == 0 {
		a.notef("This key's organisation has no webhooks. If it should, check SURSA_API_KEY and SURSA_ENDPOINT.")
	}
	return report
}

const maxDescriptionWidth = 40

func (a *App) printStatus(report recovery.Report) {
	shown := a.newTable(report.At, "WEBHOOK", "HOST", "HEALTH", "STATUS", "QUEUED", "EXHAUSTED", "FAILING SINCE", "LAST SUCCESS", "SECRET AGE", "DESCRIPTION")
	healthy := 0
	for _, h := range report.Rows {
		queued := strconv.Itoa(h.Queued)
		exhausted := strconv.Itoa(h.Exhausted)
		if !wasRead(h) {
			queued = "?"
			exhausted = "?"
		}
		shown.add(!h.Healthy(), string(h.Webhook.ID), sursa.Host(h.Webhook.URL), cmp.Or(strings.ToUpper(string(h.Problem)), "ok"), string(h.Webhook.Status),
			queued, exhausted, shown.time(h.FailingSince), shown.time(h.LastSuccessAt), age(h.Webhook.SecretIssuedAt(), report.At), shorten(h.Description, maxDescriptionWidth))
		if h.Healthy() {
			healthy++
		}
	}
	a.printTable(shown)
	for _, h := range report.Rows {
		if !h.Healthy() || len(notesOn(h)) > 0 {
			a.printDetails(h)
		}
	}
	a.printf("")
	a.printf("Healthy: %d of %s.", healthy, count(len(report.Rows), "webhook"))
}

func (a *App) printDetails(h recovery.Health) {
	a.printf("")
	heading := "Webhook " + string(h.Webhook.ID)
	if label := cmp.Or(shorten(h.Description, maxDescriptionWidth), sursa.Host(h.Webhook.URL)); label != "" {
		heading += " (" + label + ")"
	}
	a.printf("%s", heading)
	if !h.Healthy() && !h.LastAttempt.AttemptedAt.IsZero() && !h.LastAttempt.Succeeded() {
		a.printf("  At %s the receiver %s.", timeText(h.LastAttempt.AttemptedAt), h.LastAttempt.Outcome)
	}
	if h.BlockingEventID != "" && h.Problem != recovery.Disabled {
		a.printf("  %s holds up the queue, which has waited since %s.", h.BlockingEventID, timeText(h.OldestQueuedAt))
	}
	for _, sentence := range h.Advice().Sentences(wordRemedy) {
		a.printf("  %s", sentence)
	}
	for _, note := range notesOn(h) {
		a.printf("  Note: %s", note)
	}
}

// notesOn adds an open overlap. That is usual for days after a rotation, so the data source gives no warning of it.
func notesOn(h recovery.Health) []string {
	if !h.Webhook.PreviousExpiresAt.Set {
		return h.Notes
	}
	return append(slices.Clone(h.Notes), h.Webhook.DescribeOverlap()+" To know that the receiver has the new one, run "+quoted("confirm", string(h.Webhook.ID))+".")
}

// age gives whole days, as rotate_after is usually written.
func age(since, now time.Time) string {
	if since.IsZero() {
		return ""
	}
	return fmt.Sprintf("%dd", max(0, now.Sub(since))/(24*time.Hour))
}
