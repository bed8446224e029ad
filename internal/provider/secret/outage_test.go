package secret_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestAnOutageDoesNotCostTheKeyThatFetchesALostSecret(t *testing.T) {
	for _, status := range []int{500, 503} {
		for _, loss := range []string{"killed", "unanswered"} {
			t.Run(fmt.Sprint(loss, status), func(t *testing.T) {
				p := acc.NewProject(t)
				p.Config(acc.Triggered("1")).Apply()
				held, beforeTheKill := p.Webhook().Secrets[0], p.Read("terraform.tfstate")
				p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.LoseReply)
				p.Config(acc.Triggered("2")).ApplyFails()
				if loss == "killed" {
					p.Write("terraform.tfstate", beforeTheKill)
				}
				p.ClearFaults()
				p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.Status(status, ""))
				p.ApplyFails()
				p.ApplyFails()
				p.ClearFaults()
				p.Apply()
				assert.Equal(t, []string{p.State().Secret(), held}, p.Webhook().Secrets)
			})
		}
	}
}

func TestWithoutTimesNoSecretIsFetchedThatFailedRequestsMayHaveSuperseded(t *testing.T) {
	p := acc.NewProject(t, acc.Playing("no-rotation-fields"))
	p.Config(acc.Triggered("1")).Apply()
	p.Inject(sandbox.RotateSecret, sandbox.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		next.ServeHTTP(httptest.NewRecorder(), r)
		sandbox.Status(500, "")(w, r, next)
	})
	p.Config(acc.Triggered("2")).ApplyFails()
	p.ApplyFails()
	p.ClearFaults()
	p.Apply()
	assert.Equal(t, p.Webhook().Secrets[0], p.State().Secret())
}

func TestAKeyThatReplaysAnOutageIsGivenUpWhenTheOverlapIsOver(t *testing.T) {
	for _, variations := range []string{"", "no-rotation-fields"} {
		t.Run(variations, func(t *testing.T) {
			p := acc.NewProject(t, acc.Playing(variations))
			p.Config(acc.Triggered("1")).Apply()
			firstKey := make(chan string, 1)
			p.Inject(sandbox.RotateSecret, sandbox.Always, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if len(firstKey) == 0 {
					firstKey <- r.Header.Get("Idempotency-Key")
					next.ServeHTTP(httptest.NewRecorder(), r)
				}
				stuck := <-firstKey
				firstKey <- stuck
				if r.Header.Get("Idempotency-Key") == stuck {
					sandbox.Status(503, "")(w, r, next)
					return
				}
				next.ServeHTTP(w, r)
			})
			p.Config(acc.Triggered("2")).ApplyFails()
			p.ApplyFails()
			assert.Equal(t, 2, p.Webhook().Rotations)
			p.Advance(2 * acc.Day)
			p.Apply()
			assert.Equal(t, p.Webhook().Secrets[0], p.State().Secret())
		})
	}
}

func TestARotationSoonAfterAFailedApplyMayBeSomeoneElses(t *testing.T) {
	p := acc.NewProject(t)
	p.Config(acc.Triggered("1")).Apply()
	p.Inject(sandbox.RotateSecret, sandbox.Always, sandbox.Status(503, ""))
	p.Config(acc.Triggered("2")).ApplyFails()
	p.ClearFaults()
	p.Advance(30 * time.Second)
	p.RotateByHand()
	assert.Contains(t, p.Do("plan"), "cuts an overlap short")
}
