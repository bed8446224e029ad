package conformance

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

type check struct {
	name      string
	run       func(*probe)
	blindSpot string // the part of the assumption that cannot be seen from outside
}

var checks = []check{
	{"webhook-object", checkWebhookObject, ""},
	{"rotation-fields", checkRotationFields, ""},
	{"read", checkRead, ""},
	{"update", checkUpdate, "a kept secret is inferred from secret_rotated_at"},
	{"delete", checkDelete, ""},
	{"list", checkList, ""},
	{"paging", checkPaging, "checked on the feed"},
	{"errors", checkErrors, "403 and 429 are not provoked"},
	{"idempotency", checkIdempotency, "the 409 is checked only if two requests happen to overlap"},
	{"rotate-reply", checkRotateReply, "only a receiver can see that the oldest secret ends"},
	{"delivery-object", checkDeliveryObject, ""},
	{"test-reply", checkTestReply, ""},
	{"webhook-status", checkWebhookStatus, ""},
	{"delivery-status", checkDeliveryStatus, ""},
	{"disabled", checkDisabled, ""},
	{"read-lag", checkReadLag, "one write was timed"},
	{"key-lifetime", checkKeyLifetime, ""},
	{"server-date", checkServerDate, ""},
	{"stable-cursor", checkStableCursor, "checked on the list of webhooks"},
	{"log-retention", checkLogRetention, ""},
	{"resume", checkResume, ""},
	{"log-order", checkLogOrder, ""},
	{"redeliver", checkRedeliver, "a redelivery may be a new row or a new attempt"},
}

var (
	webhookShape = shape{
		"id": identifier, "url": str, "description": str, "events": strs, "payload": oneOf("full", "thin"),
		"status": oneOf("active", "paused", "disabled"), "created_at": timestamp,
	}
	pageShape    = shape{"data": objects, "next_cursor": str.orNull()}
	outcomeShape = shape{"status_code": integer.orNull(), "duration_ms": integer, "error": str.orNull()}
)

const rotatedAt, previousExpiresAt = "secret_rotated_at", "previous_secret_expires_at"

func checkWebhookObject(p *probe) {
	webhook, _ := p.create()
	p.expectShape("the reply to create", webhook, webhookShape)
	p.expectShape("the reply to create", webhook, shape{"secret": secret, "payload": oneOf("thin")})
}

func checkRotationFields(p *probe) {
	_, path := p.create()
	fresh := p.succeed("GET", path, "")
	if fresh[rotatedAt] == nil && fresh[previousExpiresAt] == nil {
		p.conclude(Absent, "rotations and revocations made elsewhere go unnoticed")
	}
	isUnrotated := fresh.text(rotatedAt) == "null" || fresh.text(rotatedAt) == fresh.text("created_at")
	p.expect(isUnrotated && fresh.text(previousExpiresAt) == "null", "a new webhook's rotation times are neither null nor its created_at")
	p.succeed("POST", path+"/rotate-secret", `{"overlap_hours":1}`)
	rotated := p.succeed("GET", path, "")
	p.expectShape("a rotated webhook", rotated, shape{rotatedAt: timestamp, previousExpiresAt: timestamp})
	p.expect(rotated.time(previousExpiresAt).Sub(rotated.time(rotatedAt)).Round(time.Minute) == time.Hour, "an overlap of 1 hour ends at another time")
	p.succeed("POST", path+"/revoke-previous-secret", "{}")
	revoked := p.succeed("GET", path, "")
	p.expect(revoked.text(previousExpiresAt) == "null", "%s is not null after revoking", previousExpiresAt)
	p.expect(revoked.text(rotatedAt) == rotated.text(rotatedAt), "revoking changes %s", rotatedAt)
}

func checkRead(p *probe) {
	created, path := p.create()
	read := p.succeed("GET", path, "")
	p.expectShape("a webhook", read, webhookShape)
	p.expect(read.text("id") == created.text("id"), "reading gives another id")
	p.succeed("DELETE", path, "")
	for _, gone := range []string{path, path + "/deliveries"} {
		got := p.send("GET", gone, "", "")
		p.expect(got.status == http.StatusNotFound && got.body != nil, "after deleting, GET %s answered %d instead of a JSON 404", gone, got.status)
	}
}

func checkUpdate(p *probe) {
	_, path := p.create()
	before := p.succeed("GET", path, "")
	p.succeed("PATCH", path, `{"description":"","events":["card.archived"]}`)
	after := p.succeed("GET", path, "")
	p.expect(after.text("description") == "", `"" does not clear the description`)
	p.expect(slices.Equal(as[[]string](after["events"]), []string{"card.archived"}), "the events are not replaced")
	for _, field := range []string{"url", "payload", "status", rotatedAt} {
		p.expect(after.text(field) == before.text(field), "an update changes %s unasked", field)
	}
}

func checkDelete(p *probe) {
	_, path := p.create()
	p.succeed("DELETE", path, "")
	p.expect(p.send("GET", path+"/deliveries", "", "").status/100 != 2, "a deleted webhook still has a delivery log")
}

func checkList(p *probe) {
	created, _ := p.create()
	first := p.send("GET", "/v1/webhooks?limit=200", "", "")
	if slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, first.status) {
		p.conclude(Absent, "no duplicate guard, import by URL, sursa_webhooks or query")
	}
	for cursor, pages := "", 0; pages == 0 || (cursor != "" && pages < 250); pages++ {
		var rows []object
		rows, cursor = p.readPage("/v1/webhooks?limit=200", cursor)
		for _, row := range rows {
			if row.text("id") == created.text("id") {
				p.expectShape("a listed webhook", row, webhookShape)
				return
			}
		}
	}
	p.conclude(Broken, "a new webhook is not in the list")
}

func checkPaging(p *probe) {
	const feed = "/v1/webhook-events"
	all, _ := p.readPage(feed+"?limit=200", "")
	if len(all) < 2 {
		p.conclude(Unchecked, "the feed has fewer than two events")
		return
	}
	newestFirst := func(a, b object) int { return b.time("created_at").Compare(a.time("created_at")) }
	p.expect(slices.IsSortedFunc(all, newestFirst), "events do not come newest first")
	first, cursor := p.readPage(feed+"?limit=1", "")
	p.expect(len(first) == 1 && cursor != "", "limit=1 does not give one row and a cursor")
	second, _ := p.readPage(feed+"?limit=1", cursor)
	p.expect(len(first) == 1 && len(second) == 1 && first[0].text("id") != second[0].text("id"), "the cursor does not lead to the next row")
}

// checkStableCursor adds a row between two reads of the same page. That moves an offset if the list comes newest first.
func checkStableCursor(p *probe) {
	const list = "/v1/webhooks?limit=1"
	if p.send("GET", list, "", "").status != http.StatusOK {
		p.conclude(Unchecked, "there is no list of webhooks")
		return
	}
	p.create()
	p.create()
	first, cursor := p.readPage(list, "")
	if len(first) == 0 { // a list may start with an empty page
		_, cursor = p.readPage(list, cursor)
	}
	before, _ := p.readPage(list, cursor)
	p.create()
	after, _ := p.readPage(list, cursor)
	if len(before) != 1 || len(after) != 1 {
		p.conclude(Broken, "a cursor does not lead to one row")
		return
	}
	if before[0].text("id") != after[0].text("id") {
		p.conclude(Absent, "cursors are offsets, which the provider makes up for with more requests")
	}
}

func checkErrors(p *probe) {
	expectError := func(what string, got reply, status int) {
		p.expect(got.status == status, "%s answered %d instead of %d", what, got.status, status)
		p.expectShape("the error for "+what, as[object](got.body["error"]), shape{"code": str, "message": str})
		p.expect(got.header.Get("X-Request-Id") != "", "the error for %s has no X-Request-Id", what)
	}
	refused, _ := p.tryCreate("http"+p.Receiver[len("https"):], "")
	expectError("an http URL", refused, http.StatusUnprocessableEntity)
	expectError("an unknown event", p.send("GET", "/v1/webhook-events/evt_"+strings.Repeat("0", 32), "", ""), http.StatusNotFound)
	p.APIKey = "not-a-key"
	expectError("a wrong key", p.send("GET", "/v1/webhook-events?limit=1", "", ""), http.StatusUnauthorized)
}

func checkIdempotency(p *probe) {
	key := uuid.NewString()
	first, path := p.tryCreate(p.Receiver, key)
	second, _ := p.tryCreate(p.Receiver, key)
	p.expect(first.status/100 == 2, "POST /v1/webhooks answered %d", first.status)
	p.expect(second.body.text("id") == first.body.text("id"), "a repeated create makes another webhook")
	p.expect(second.body.text("secret") == first.body.text("secret"), "a repeated create does not replay the secret")

	key = uuid.NewString()
	rival := *p
	raced := make(chan reply)
	go func() { raced <- rival.send("POST", path+"/rotate-secret", "{}", key) }()
	replies := []reply{p.send("POST", path+"/rotate-secret", "{}", key), <-raced}
	replay := p.send("POST", path+"/rotate-secret", "{}", key)
	for _, got := range replies {
		inProgress := got.status == http.StatusConflict
		p.expect(inProgress || (got.status/100 == 2 && got.body.text("secret") == replay.body.text("secret")),
			"a repeated rotation neither replays the secret nor answers 409")
	}
}

func checkRotateReply(p *probe) {
	previous, path := p.create()
	p.succeed("POST", path+"/revoke-previous-secret", "{}") // with no overlap open
	for range 2 {                                           // the second time during an overlap
		rotation := p.succeed("POST", path+"/rotate-secret", `{"overlap_hours":1}`)
		p.expectShape("the reply to rotate", rotation, shape{"secret": secret})
		p.expect(rotation.text("secret") != previous.text("secret"), "rotating gives the same secret")
		if webhook := p.succeed("GET", path, ""); rotation[rotatedAt] != nil && webhook[rotatedAt] != nil {
			p.expect(duration.IsStoredAs(rotation.time(rotatedAt), webhook.time(rotatedAt)), "the reply and the webhook disagree on %s", rotatedAt)
		}
		previous = rotation
	}
}

func checkTestReply(p *probe) {
	_, path := p.create()
	outcome := p.succeed("POST", path+"/test", "{}")
	p.expectShape("the reply to test", outcome, shape{"delivered": boolean})
	p.expectShape("the reply to test", outcome, outcomeShape)
}
