package conformance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// outage is longer than the nine attempts of one delivery and the first of the next.
const outage = 5 * 24 * time.Hour

// createFailing makes a webhook whose receiver answers with a status, and two events for it.
// Against the real service that would take days of lost events, so there it gives the verdict unchecked.
func (p *probe) createFailing(status int, note string) (path string) {
	if !p.canMoveTime(note) {
		return ""
	}
	_, path = p.tryCreate(fmt.Sprint("https://hooks.example.com/", status), "")
	p.CauseEvent()
	p.CauseEvent()
	return path
}

func (p *probe) expectStatus(path, when, want string) {
	p.expect(strings.EqualFold(p.succeed("GET", path, "").text("status"), want), "%s, the status is not %s", when, want)
}

func checkWebhookStatus(p *probe) {
	_, path := p.create()
	p.expectStatus(path, "at first", "active")

	const note = "a new webhook is active; pausing or disabling one takes a receiver that fails for days"
	path = p.createFailing(http.StatusInternalServerError, note)
	p.wait(outage)
	p.expectStatus(path, "after ten failed attempts", "paused")
	p.expectStatus(p.createFailing(http.StatusGone, note), "after a 410", "disabled")
}

func checkDeliveryStatus(p *probe) {
	path := p.createFailing(http.StatusInternalServerError, "it takes a receiver that fails for days; delivery-object checks the names that it meets")
	statuses := func() (found []string) {
		for _, delivery := range p.readLog(path) {
			found = append(found, strings.ToLower(delivery.text("status")))
		}
		return found
	}
	found := strings.Join(statuses(), " ")
	p.expect(found == "pending retrying" || found == "pending pending", "a failed delivery and the one behind it are not retrying or pending")
	p.wait(outage)
	p.expect(slices.Contains(statuses(), "exhausted"), "after nine failed attempts, a delivery is not exhausted")
}

func checkDisabled(p *probe) {
	path := p.createFailing(http.StatusGone, "it takes a receiver that answers 410")
	p.expect(len(p.readLog(path)) == 1, "an event is queued for a disabled webhook")
	p.send("POST", path+"/resume", "{}", "")
	p.expectStatus(path, "after resuming a disabled webhook", "disabled")
}

func checkResume(p *probe) {
	path := p.createFailing(http.StatusInternalServerError, "it takes a receiver that fails for days")
	p.wait(outage)
	before := countAttempts(p.readLog(path))
	p.succeed("POST", path+"/resume", "{}")
	p.wait(10 * time.Second)
	p.expect(countAttempts(p.readLog(path)) > before, "resuming does not send the waiting delivery at once")
}

func countAttempts(log []object) (attempts int) {
	for _, delivery := range log {
		attempts += len(as[[]object](delivery["attempts"]))
	}
	return attempts
}
