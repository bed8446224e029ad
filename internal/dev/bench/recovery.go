package main

import (
	"fmt"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
)

const (
	healthData = `data "sursa_webhook_health" "d" {}`
	healthRows = "length([for w in data.sursa_webhook_health.d.webhooks : w if w.healthy])"
)

func recoveryScenarios() []scenario {
	var all []scenario
	for _, size := range [][2]int{{1, 5}, {1000, 5}, {40, 5000}} {
		webhooks := size[0]
		events := size[1]
		byData := evaluate(fmt.Sprintf("`sursa_webhook_health`, %d with %d deliveries", webhooks, events), webhooks, events, healthData, healthRows, webhooks)
		byCommand := status(webhooks, events)
		byData.pagedFloor = byCommand.pagedFloor
		all = append(all, byCommand, byData)
	}
	lastHour := status(1, 100_000)
	lastHour.name += ", `-since 1h`"
	lastHour.timed = "status -since 1h"
	lastHour.pagedFloor = ""
	lastHour.eachRound = func(c *contender) {
		c.sursa.Advance(2 * time.Hour)
		c.publish()
	}
	for _, events := range []int{1, 10_000} {
		all = append(all,
			scenario{name: fmt.Sprintf("`deliveries`, of %d", events), webhooks: 1, events: events, timed: "deliveries 1001", expect: "succeeded"},
			scenario{name: fmt.Sprintf("`events`, of %d", events), events: events, timed: "events", expect: "card.published"})
	}
	return append(all, status(1, 10_000), status(1, 100_000), lastHour,
		evaluate("A `sursa_webhook_deliveries` each, 1000", 1000, 5, "data \"sursa_webhook_deliveries\" \"d\" {\ncount = 1000\nwebhook_id = 1001 + count.index\n}",
			"length(data.sursa_webhook_deliveries.d)", 1000),
		scenario{name: "`test`", webhooks: 1, timed: "test 1001", expect: "answered 200"},
		recoverFrom("`recover`", 1, 2), recoverFrom("`recover`", 1, 5000), recoverFrom("`recover`", 100, 2),
		recoverByAction(2), recoverByAction(5000),
		scenario{name: "`conformance`", timed: "conformance", expect: "holds"})
}

func status(webhooks, deliveries int) scenario {
	s := scenario{
		name: fmt.Sprintf("`status`, %d with %d deliveries", webhooks, deliveries), webhooks: webhooks, events: deliveries, isLong: deliveries > 10_000,
		timed: "status", expect: fmt.Sprintf("Healthy: %d of", webhooks),
	}
	if deliveries > 200 { // which is one page
		s.pagedFloor = "/v1/webhooks/1001/deliveries"
	}
	return s
}

// outage ends with every webhook paused, one delivery exhausted and the others queued.
func outage(events int) func(*contender) {
	return func(c *contender) {
		c.isDown.Store(true)
		for range events {
			c.publish()
		}
		c.sursa.Advance(4 * 24 * time.Hour)
		c.isDown.Store(false)
	}
}

func recoverFrom(how string, webhooks, events int) scenario {
	return scenario{
		name: fmt.Sprintf("%s, %d with %d missed", how, webhooks, events), webhooks: webhooks, eachRound: outage(events),
		timed: "recover -all -since 5d", expect: fmt.Sprintf("%d of %[1]d deliveries arrived", events),
	}
}

func recoverByAction(events int) scenario {
	s := recoverFrom("`sursa_webhook_recover`", 1, events)
	s.ours = driver.RequiredProviders + "action \"sursa_webhook_recover\" \"a\" {\nconfig {\nwebhook_id = 1001\ncreated_since = \"5d\"\n}\n}"
	s.timed = apply + " -invoke=action.sursa_webhook_recover.a"
	return s
}
