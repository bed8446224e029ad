package conformance

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// createWithDeliveries makes a webhook, asks for events, and waits until that many deliveries have been attempted.
func (p *probe) createWithDeliveries(count int) (path string, attempted []object) {
	_, path = p.create()
	p.succeed("GET", path+"/deliveries?limit=1", "") // before anyone is asked for an event
	for wanted := 1; wanted <= count && p.result.Verdict == ""; wanted++ {
		p.CauseEvent()
		p.await("no delivery was attempted in time", Unchecked, func() bool {
			attempted = slices.DeleteFunc(p.readLog(path), func(delivery object) bool { return countAttempts([]object{delivery}) == 0 })
			return len(attempted) >= wanted
		})
	}
	return path, attempted
}

// await polls until something has happened, and otherwise concludes.
func (p *probe) await(note string, otherwise Verdict, hasHappened func() bool) {
	deadline := p.Clock.Now().Add(p.DeliveryWait)
	for p.result.Verdict == "" && !hasHappened() {
		if !p.Clock.Now().Before(deadline) {
			p.conclude(otherwise, "%s", note)
		}
		p.wait(min(2*time.Second, p.DeliveryWait))
	}
}

func checkDeliveryObject(p *probe) {
	_, attempted := p.createWithDeliveries(1)
	for _, delivery := range attempted {
		p.expectShape("a delivery", delivery, shape{
			"id": identifier, "event_id": str, "event_type": str, "sequence": integer, "created_at": timestamp,
			"status": oneOf("pending", "retrying", "succeeded", "exhausted"), "next_attempt_at": timestamp.orNull(), "attempts": objects,
		})
		attempt := as[[]object](delivery["attempts"])[0]
		p.expectShape("an attempt", attempt, shape{"number": integer, "attempted_at": timestamp})
		p.expectShape("an attempt", attempt, outcomeShape)
	}
}

func checkLogOrder(p *probe) {
	path, _ := p.createWithDeliveries(2)
	p.succeed("POST", path+"/test", "{}")
	log := p.readLog(path)
	for i, delivery := range log {
		isOlder := i == 0 || (as[int64](delivery["sequence"]) < as[int64](log[i-1]["sequence"]) && !delivery.time("created_at").After(log[i-1].time("created_at")))
		p.expect(isOlder, "deliveries do not come newest first")
		// The feed has every real event, and no test event.
		inFeed := p.send("GET", "/v1/webhook-events/"+url.PathEscape(delivery.text("event_id")), "", "")
		p.expect(inFeed.status == http.StatusOK, "the log holds a test event")
	}
}

func checkRedeliver(p *probe) {
	path, attempted := p.createWithDeliveries(1)
	if len(attempted) == 0 {
		return
	}
	first := attempted[len(attempted)-1]
	if !strings.EqualFold(first.text("status"), "succeeded") {
		p.conclude(Unchecked, "it takes a receiver that answers 2xx")
	}
	p.succeed("POST", path+"/deliveries/"+url.PathEscape(first.text("id"))+"/redeliver", "{}")
	p.await("the log shows no attempt under the event's id after a redelivery", Broken, func() bool {
		ofEvent := slices.DeleteFunc(p.readLog(path), func(delivery object) bool { return delivery.text("event_id") != first.text("event_id") })
		return countAttempts(ofEvent) > countAttempts([]object{first})
	})
}
