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
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (a *App) deliveriesCommand() *cli.Command {
	return &cli.Command{
		Name:        "deliveries",
		Usage:       "list a webhook's deliveries, with the receiver's last answer",
		ArgsUsage:   "WEBHOOK",
		Description: "Lists them newest first. With -json, each has all its attempts.\n\n" + example("deliveries 1001 -status exhausted"),
		Flags: append(listFlags(),
			&cli.StringFlag{Name: "status", Usage: "only those with this `STATUS`: " + strings.Join(sursa.DeliveryStatuses, ", ")}),
		Action: a.deliveries,
	}
}

func listFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "since", Usage: "only those from this `TIME` on: " + momentFormat},
		&cli.StringFlag{Name: "limit", Value: "50", Usage: "list this `NUMBER` at most, up to 50000"},
		jsonFlag(),
	}
}

func parseLimit(text string) (int, error) {
	limit, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || limit < 1 || limit > sursa.MaxRows {
		return 0, fmt.Errorf("%q is not a whole number from 1 to %d", text, sursa.MaxRows)
	}
	return limit, nil
}

// oneOf reads a keyword in any letter case.
func oneOf(keywords ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if keyword := strings.ToLower(strings.TrimSpace(text)); slices.Contains(keywords, keyword) {
			return keyword, nil
		}
		return "", fmt.Errorf("%q is not one of %s", text, strings.Join(keywords, ", "))
	}
}

func (a *App) deliveries(ctx context.Context, command *cli.Command) error {
	status, statusErr := parseFlag(command, "status", oneOf(sursa.DeliveryStatuses...))
	since, sinceErr := parseFlag(command, "since", duration.ParseMoment)
	limit, limitErr := parseFlag(command, "limit", parseLimit)
	if err := cmp.Or(statusErr, sinceErr, limitErr); err != nil {
		return err
	}
	inv, webhook, err := a.namedWebhook(ctx, command)
	if err != nil {
		return err
	}
	found, err := inv.API.Deliveries(ctx, webhook.ID, sursa.DeliveryFilter{Status: status, CreatedSince: since, Limit: limit})
	if err != nil {
		return withNarrowing(err)
	}
	for _, delivery := range found.Rows {
		for _, attempt := range delivery.Attempts {
			if attempt.Error != nil {
				*attempt.Error = inv.API.Scrubber().WithURL(webhook.URL).Text(*attempt.Error)
			}
		}
	}
	if command.Bool("json") {
		err = a.printDeliveriesJSON(found.Rows)
	} else {
		a.printDeliveries(found.Rows, inv.API.Now())
	}
	if len(found.UnknownStatuses) > 0 {
		a.notef("Warning: -status left out deliveries whose status this version does not know: %q.", found.UnknownStatuses)
	}
	a.noteListEnd(len(found.Rows), found.Truncated)
	return err
}

func withNarrowing(err error) error {
	if errors.Is(err, sursa.ErrTooManyRows) {
		return advised{err, "Narrow the search with -since."}
	}
	return err
}

func (a *App) noteListEnd(rows int, hasMore bool) {
	if hasMore {
		a.notef("These are the newest %d. For more, raise -limit.", rows)
	} else if rows == 0 {
		a.notef("Nothing matches.")
	}
}

func (a *App) printDeliveries(rows []sursa.Delivery, now time.Time) {
	shown := a.newTable(now, "DELIVERY", "QUEUED", "EVENT", "TYPE", "STATUS", "ATTEMPTS", "NEXT ATTEMPT", "LAST ANSWER")
	for _, d := range rows {
		last := d.LastAttempt()
		answer := ""
		if len(d.Attempts) > 0 {
			answer = last.String()
		}
		shown.add(answer != "" && !last.Succeeded(), string(d.ID), shown.time(d.CreatedAt), string(d.EventID), d.EventType, string(d.Status),
			strconv.Itoa(len(d.Attempts)), shown.time(d.NextAttemptAt), answer)
	}
	a.printTable(shown)
}

func (a *App) printDeliveriesJSON(rows []sursa.Delivery) error {
	type deliveryJSON struct {
		sursa.Delivery
		NextAttemptAt *time.Time `json:"next_attempt_at"`
	}
	shown := make([]deliveryJSON, len(rows))
	for i, d := range rows {
		shown[i] = deliveryJSON{d, timeOrNull(d.NextAttemptAt)}
	}
	return a.printJSON(shown)
}
