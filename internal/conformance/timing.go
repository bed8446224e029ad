package conformance

import (
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

func checkReadLag(p *probe) {
	_, path := p.create()
	p.succeed("PATCH", path, `{"events":["card.archived"]}`)
	p.hasWritten = false // so that a patient run waits no longer than the assumption allows
	showsWrite := func() bool {
		return slices.Contains(as[[]string](p.send("GET", path, "", "").body["events"]), "card.archived")
	}
	if !showsWrite() {
		p.wait(sursa.ReadLag)
		p.expect(showsWrite(), "a read lacks a write after %s", sursa.ReadLag)
	}
}

func checkKeyLifetime(p *probe) {
	if !p.canMoveTime("it takes a day, and a second API key") {
		return
	}
	_, path := p.create()
	key := uuid.NewString()
	first := p.send("POST", path+"/rotate-secret", "{}", key)
	p.wait(23 * time.Hour)
	p.APIKey = p.sandbox.AddAPIKey()
	replay := p.send("POST", path+"/rotate-secret", "{}", key)
	p.expect(replay.status/100 == 2 && replay.body.text("secret") == first.body.text("secret"), "a rotation is not replayed to another key a day later")
}

func checkServerDate(p *probe) {
	sentAt := p.Clock.Now()
	got, _ := p.tryCreate(p.Receiver, "")
	// Both times may be rounded to a second, and the request itself took a while.
	tolerance := 2*time.Second + p.Clock.Now().Sub(sentAt)
	date, err := http.ParseTime(got.header.Get("Date"))
	p.expect(err == nil && date.Sub(got.body.time("created_at")).Abs() <= tolerance, "the Date header disagrees with a new webhook's created_at")
}

func checkLogRetention(p *probe) {
	if !p.canMoveTime("it takes 30 days") {
		return
	}
	_, path := p.create()
	p.CauseEvent()
	p.wait(sursa.FeedRetention - time.Hour)
	p.expect(len(p.readLog(path)) == 1, "a delivery is not in the log after nearly 30 days")
}

// canMoveTime gives the verdict unchecked against the real service.
func (p *probe) canMoveTime(otherwise string) bool {
	if p.sandbox == nil {
		p.conclude(Unchecked, "%s", otherwise)
	}
	return p.sandbox != nil
}
