package secret_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// httpBackend keeps state as a remote backend does, to which Terraform saves only every 20 seconds.
type httpBackend struct {
	mu    sync.Mutex
	state []byte
}

func (b *httpBackend) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.Method == http.MethodPost && err == nil {
		b.state = body
	} else {
		_, _ = w.Write(b.state)
	}
}

func TestKilledRotationsCutNoReceiverOff(t *testing.T) {
	const webhooks, kills = 100, 10
	p := acc.NewBuiltProject(t)
	backend := httptest.NewServer(&httpBackend{})
	defer backend.Close()
	p.Config(fmt.Sprintf(`
terraform {
  backend "http" { address = %q }
}
variable "round" {}
resource "sursa_webhook_secret_rotation" "r" {
  count      = %d
  webhook_id = 1001 + count.index
  triggers   = { round = var.round }
}`, backend.URL, webhooks)).Do("init")
	for i := range webhooks {
		p.Register(fmt.Sprint(acc.HookURL, i))
	}
	p.Advance(time.Hour)
	p.Do("apply", "-auto-approve", "-var=round=first")

	moments := rand.New(rand.NewPCG(1, 2))
	for round := range kills {
		p.Advance(2 * acc.Day)
		p.Setenv("TF_VAR_round", fmt.Sprint(round))
		before := p.Webhooks()
		p.Inject(sandbox.RotateSecret, moments.IntN(webhooks), sandbox.Pass)
		tookEffect, _ := p.HoldReply(sandbox.RotateSecret)
		apply := p.StartApply()
		apply.SignalWhen(tookEffect, syscall.SIGKILL)
		require.Error(t, apply.Wait())
		p.Advance(5 * time.Second) // or else the next apply waits in real time, to keep two rotations apart

		p.Do("apply", "-auto-approve")
		state := p.State()
		for i, now := range p.Webhooks() {
			address, held := fmt.Sprintf("%s[%d]", acc.Rotation, i), before[i].Secrets[0]
			require.Equal(t, []string{state.Text(address, "secret"), held}, now.Secrets, "round %d", round)
			require.Equal(t, held, state.Text(address, "previous_secret"))
		}
	}

	p.Advance(2 * acc.Day)
	p.Requests()
	assert.Contains(t, p.Do("apply", "-auto-approve", "-var=round=last"), "100 changed")
	assert.LessOrEqual(t, p.Requests()[sandbox.AnyRoute], 230)
}
