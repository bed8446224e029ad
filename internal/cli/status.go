package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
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
		Usage:     "show which webhooks fail, and what to do",
		ArgsUsage: "[WEBHOOK...]",
		Description: "Checks the named webhooks, or all, and lists them worst first. Exits 2 if one is not active,\n" +
			"has a delivery that is being retried, or has one that Sursa gave up on.\n\n" + example("status -json"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print JSON"},
			&cli.StringFlag{Name: "since", DefaultText: "7d", Usage: "count exhausted deliveries from this `TIME`: " + momentFormat},
		},
		Action: a.status,
	}
}

func (a *App) status(ctx context.Context, command *cli.Command) error {
	names := command.Args().Slice()
	since, sinceErr := parseFlag(command, "since", duration.ParseMoment)
	inv, clientErr := a.inventory()
	if err := cmp.Or(sinceErr, checkNames(names...), clientErr); err != nil {
		return err
	}
	all, err := a.check(ctx, inv, names, cmp.Or(since, duration.Moment{Ago: recovery.HealthWindow}))
	if err != nil {
		return err
	}
	slices.SortStableFunc(all, recovery.WorstFirst)
	for _, health := range all {
		if caveat := health.Caveat(); caveat != "" {
			a.notef("%s", caveat)
		}
		for _, eventType := range health.Webhook.Events {
			if hint := sursa.Misspelling(eventType); hint != "" {
				a.notef("Webhook %s: %s", health.Webhook.ID, hint)
			}
		}
	}
	isHealthy := len(all) == 0 || all[0].Healthy()
	if command.Bool("json") {
		err = a.printStatusJSON(all, isHealthy)
	} else {
		a.printStatusTable(all)
	}
	if err == nil && !isHealthy {
		return errReported
	}
	return err
}

// check takes no names for all.
func (a *App) check(ctx context.Context, inv *inventory.Inventory, names []string, since duration.Moment) ([]recovery.Health, error) {
	defer a.endProgress()
	if len(names) > 0 {
		return recovery.Check(ctx, inv, names, since)
	}
	all, err := recovery.CheckAll(ctx, inv, since, func(done int) { a.progressf("Checked %d webhooks", done) })
	if err == nil && len(all) == 0 {
		a.notef("This key's organisation has no webhooks. If it should, check SURSA_API_KEY and SURSA_ENDPOINT.")
	}
	return all, err
}

func (a *App) printStatusTable(all []recovery.Health) {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WEBHOOK\tHOST\tHEALTH\tSTATUS\tQUEUED\tEXHAUSTED\tFAILING SINCE\tLAST SUCCESS")
	for _, h := range all {
		verdict, more := "ok", ""
		if !h.Healthy() {
			verdict = "FAILING"
		}
		if h.Truncated {
			more = "+"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d%s\t%d%s\t%s\t%s\n", sursa.Printable(string(h.Webhook.ID)), sursa.Host(h.Webhook.URL), verdict,
			sursa.Printable(string(h.Webhook.Status)), h.Queued, more, h.Exhausted, more, timeText(h.FailingSince), timeText(h.LastSuccessAt))
	}
	_ = table.Flush() // it writes to memory
	fmt.Fprint(a.Stdout, aligned.String())

	failing := slices.DeleteFunc(slices.Clone(all), recovery.Health.Healthy)
	for _, h := range failing {
		a.printf("")
		a.printf("Webhook %s (%s)", h.Webhook.ID, sursa.Host(h.Webhook.URL))
		if !h.LastAttempt.AttemptedAt.IsZero() {
			a.printf("  At %s the receiver %s.", timeText(h.LastAttempt.AttemptedAt), recovery.Answer(h.LastAttempt.Outcome))
		}
		a.printf("  %s", h.Advice())
	}
	a.printf("")
	a.printf("%d of %d webhooks are healthy.", len(all)-len(failing), len(all))
	if slices.ContainsFunc(all, func(h recovery.Health) bool { return h.Truncated }) {
		a.printf("A + means that only the latest 1,000 deliveries were read. recover reads them all.")
	}
}

type statusJSON struct {
	Healthy  bool          `json:"healthy"`
	Webhooks []webhookJSON `json:"webhooks"`
}

type webhookJSON struct {
	ID             string     `json:"id"`
	Host           string     `json:"host"`
	Healthy        bool       `json:"healthy"`
	Status         string     `json:"status"`
	Queued         int        `json:"queued"`
	Exhausted      int        `json:"exhausted"`
	FailingSince   *time.Time `json:"failing_since"`
	LastStatusCode *int64     `json:"last_status_code"`
	LastError      *string    `json:"last_error"`
	LastSuccessAt  *time.Time `json:"last_success_at"`
	Truncated      bool       `json:"truncated"`
	Advice         string     `json:"advice,omitempty"`
}

func (a *App) printStatusJSON(all []recovery.Health, isHealthy bool) error {
	report := statusJSON{Healthy: isHealthy, Webhooks: []webhookJSON{}}
	for _, h := range all {
		report.Webhooks = append(report.Webhooks, webhookJSON{
			ID: sursa.Printable(string(h.Webhook.ID)), Host: sursa.Host(h.Webhook.URL), Status: sursa.Printable(string(h.Webhook.Status)),
			Healthy: h.Healthy(), Queued: h.Queued, Exhausted: h.Exhausted, Truncated: h.Truncated,
			FailingSince: timeOrNull(h.FailingSince), LastSuccessAt: timeOrNull(h.LastSuccessAt),
			LastStatusCode: h.LastAttempt.StatusCode, LastError: h.LastAttempt.Error, Advice: sursa.Printable(h.Advice()),
		})
	}
	encoder := json.NewEncoder(a.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

func timeOrNull(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return new(at.UTC())
}
