package cli_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/verify"
)

func TestConfirmTellsTheTwoSecretsOfAnOverlapApartAndTestDoesNot(t *testing.T) {
	term := newTerminal(t).withWebhook()
	term.RotateByHand()
	current, previous := term.file(term.Webhook().Secrets[0]), term.file(term.Webhook().Secrets[1])
	assert.Contains(t, term.run(0, "test", "1001"), "run `terraform-provider-sursa confirm 1001`")
	output := term.run(2, "confirm", "1001", "-secret-file", current)
	assert.Contains(t, output, "refuses this secret")
	assert.Contains(t, output, "keeps signing until the overlap ends")

	term.Receiver.Hold(term.Webhook().Secrets[0])
	assert.Contains(t, term.run(0, "confirm", acc.HookURL, "-secret-file", current), "holds this secret")
	term.run(2, "confirm", "1001", "-secret-file", previous, "-wait", "0s")
	assert.Empty(t, term.cards())
}

// After a leak, exit 2 is the proof that the old secret is out. So nothing less may give it.
func TestConfirmExitsWithOneWhereItCannotTell(t *testing.T) {
	term := newTerminal(t).withWebhook()
	var posts atomic.Int64
	updated := acc.NewReceiver(term.Clock)
	replicas := []http.Handler{updated, updated, term.Receiver}
	for want, handler := range map[string]http.HandlerFunc{
		"accepts anything":     func(http.ResponseWriter, *http.Request) {},
		"some of its replicas": func(w http.ResponseWriter, r *http.Request) { replicas[posts.Add(1)%3].ServeHTTP(w, r) },
		"answered 404":         http.NotFound,
		"cannot be reached":    nil,
	} {
		server := httptest.NewServer(handler)
		if handler == nil {
			server.Close()
		}
		assert.Regexp(t, "cannot tell.*"+want, term.run(1, "confirm", "1001", "-to", server.URL, "-wait", "0s"))
		server.Close()
	}
}

func TestConfirmTakesOneRealSecret(t *testing.T) {
	term := newTerminal(t).withWebhook()
	two := term.file(term.Receiver.Held() + "\n" + verify.NewSecret())
	assert.Contains(t, term.run(1, "confirm", "1001", "-secret-file", two), "only one secret")
	assert.Contains(t, term.run(1, "confirm", "1001", "-secret-file", term.file("whsec_xxx")), "placeholder")
	assert.Contains(t, term.run(1, "confirm"), "name one webhook")
	assert.Contains(t, term.run(1, "confirm", "1001", "-wait", "soon"), "-wait")
	assert.Empty(t, term.Requests())
	assert.Zero(t, term.Receiver.Posts())
}
