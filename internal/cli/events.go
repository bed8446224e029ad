package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/forward"
	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func (a *App) eventsCommand() *cli.Command {
	return &cli.Command{
		Name:      "events",
		Usage:     "list the feed, or print one event",
		ArgsUsage: "[EVENT_ID]",
		Description: "The feed has every event of the last 30 days, newest first. With -webhook, it lists the events that\n" +
			"this webhook subscribes to, each as delivered, queued, exhausted or not sent.\n\n" + example("events -webhook 1001 -since 1d"),
		Flags:  append(listFlags(), eventsFlag(), &cli.StringFlag{Name: "webhook", Usage: "show what became of each event at this `WEBHOOK`"}),
		Action: a.events,
	}
}

func (a *App) events(ctx context.Context, command *cli.Command) error {
	types, typesErr := a.parseTypes(command)
	since, sinceErr := parseFlag(command, "since", duration.ParseMoment)
	limit, limitErr := parseFlag(command, "limit", parseLimit)
	name, nameErr := parseFlag(command, "webhook", parseWebhookName)
	ids, idsErr := eventArguments(command)
	inv, invErr := a.inventory()
	if err := cmp.Or(typesErr, sinceErr, limitErr, nameErr, idsErr, invErr); err != nil {
		return err
	}
	if len(ids) > 1 || (len(ids) == 1 && (command.IsSet("events") || command.IsSet("since") || command.IsSet("limit"))) {
		return errors.New("name one event, or list the feed with -events, -since and -limit")
	}
	webhook, err := findIfNamed(ctx, inv, name)
	if err != nil {
		return err
	}
	if len(ids) == 1 {
		return a.printEvent(ctx, inv.API, ids[0], webhook)
	}

	filter := sursa.EventFilter{Types: types, CreatedSince: inv.API.TimeOf(ctx, since), Limit: limit}
	if webhook != nil {
		filter.SubscribedTo = webhook.Types()
	}
	found, err := inv.API.Events(ctx, filter)
	if err != nil {
		return withNarrowing(err)
	}
	rows, err := withOutcomes(ctx, inv.API, found.Rows, webhook)
	if err != nil {
		return err
	}
	if command.Bool("json") {
		err = a.printJSON(rows)
	} else {
		a.printEvents(rows, webhook != nil, inv.API.Now())
	}
	if gap := recovery.BeyondFeed(filter.CreatedSince, inv.API.Now()); gap != "" && !found.Truncated {
		a.notef("%s", gap)
	}
	a.noteListEnd(len(rows), found.Truncated)
	return err
}

func eventArguments(command *cli.Command) (ids []sursa.ID, err error) {
	for text := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(command.Args().Slice(), " "), ",", " ")) {
		id, err := parseEventID(text)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// findIfNamed returns nil for no name.
func findIfNamed(ctx context.Context, inv *inventory.Inventory, name string) (*sursa.Webhook, error) {
	if name == "" {
		return nil, nil
	}
	webhook, err := inv.Find(ctx, name)
	return &webhook, err
}

type eventRow struct {
	sursa.Event
	Outcome recovery.Outcome `json:"outcome,omitempty"`
}

func withOutcomes(ctx context.Context, client *sursa.Client, events []sursa.Event, webhook *sursa.Webhook) ([]eventRow, error) {
	rows := make([]eventRow, len(events))
	for i, event := range events {
		rows[i].Event = event
	}
	if webhook == nil || len(rows) == 0 {
		return rows, nil
	}
	oldest := slices.MinFunc(events, func(a, b sursa.Event) int { return a.CreatedAt.Compare(b.CreatedAt) })
	log, err := recovery.ReadLog(ctx, client, recovery.LogQuery{Webhook: webhook.ID, Since: oldest.CreatedAt})
	for i, event := range events {
		rows[i].Outcome = log.Outcome(event.ID)
	}
	return rows, err
}

func (a *App) printEvents(rows []eventRow, hasOutcomes bool, now time.Time) {
	columns := 4
	if hasOutcomes {
		columns++
	}
	shown := a.newTable(now, []string{"CREATED", "EVENT", "TYPE", "OBJECT", "OUTCOME"}[:columns]...)
	for _, e := range rows {
		cells := []string{shown.time(e.CreatedAt), string(e.ID), e.Type, e.Object.Type + "/" + e.Object.ID(), string(e.Outcome)}
		shown.add(e.Outcome == recovery.Exhausted || e.Outcome == recovery.NotSent, cells[:columns]...)
	}
	a.printTable(shown)
}

func (a *App) printEvent(ctx context.Context, client *sursa.Client, id sursa.ID, webhook *sursa.Webhook) error {
	event, err := client.RawEvent(ctx, id)
	if err != nil {
		return forward.NotInFeed(id, err)
	}
	a.printEncoded(event.JSON)
	if webhook == nil {
		return nil
	}
	log, err := recovery.ReadLog(ctx, client, recovery.LogQuery{Webhook: webhook.ID, Since: event.CreatedAt})
	if err == nil {
		a.notef("At webhook %s: %s.", webhook.ID, log.Outcome(id))
	}
	return err
}
