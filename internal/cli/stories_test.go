package cli_test

import (
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// typed runs the built binary in a project's environment, and expects an exit code.
func typed(t *testing.T, p *acc.Project, exitCode int, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), acc.Binary(t), args...)
	command.Env = p.CLI.Env
	output, _ := command.CombinedOutput()
	require.Equal(t, exitCode, command.ProcessState.ExitCode(), string(output))
	return string(output)
}

func TestAnOutageShowsAtOnceAndOneRecoverBringsEveryEvent(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Config(acc.Example(t, "guides/monitoring/main.tf")).Apply()
	p.Receiver.Hold(p.Webhook().Secrets[0])
	typed(t, p, 0, "status")
	assert.NotContains(t, p.PlanIsEmpty(), "Warning")

	p.Receiver.Answer(http.StatusServiceUnavailable)
	published := []string{p.PublishCard()}
	p.Advance(0)
	assert.Contains(t, typed(t, p, 2, "status"), "answered 503")
	assert.Contains(t, p.Do("plan"), "Webhook 1001: failing")

	for range 4 * 24 {
		p.Advance(time.Hour)
		published = append(published, p.PublishCard())
	}
	require.Equal(t, "paused", p.Webhook().Status)
	p.Receiver.Answer(0)
	assert.Contains(t, typed(t, p, 0, "recover", acc.HookURL), "97 of 97 deliveries arrived")
	assert.ElementsMatch(t, published, p.Receiver.Events()[1:], "after the test event")
	typed(t, p, 0, "status")
	assert.NotContains(t, p.PlanIsEmpty(), "Warning")
}

func TestAfterA410AndAReplacementOneReplayBringsEveryEventInOrder(t *testing.T) {
	p := acc.NewBuiltProject(t)
	p.Config(acc.RotationWith("") + acc.ToReceiver).Apply()
	missed := []string{p.Disable()}
	for range 20 {
		p.Advance(time.Hour)
		missed = append(missed, p.PublishCard())
		p.Publish(sandbox.Event{Type: "question.asked"})
	}
	output := p.Apply("-replace=" + acc.Webhook)
	advice := regexp.MustCompile(`terraform-provider-sursa (replay .*? -to) URL`).FindStringSubmatch(output)
	require.NotNil(t, advice, output)

	p.Setenv("SURSA_WEBHOOK_SECRET", p.State().Secret())
	typed(t, p, 0, append(strings.Fields(advice[1]), p.ReceiverURL)...)
	assert.Equal(t, missed, p.Receiver.Events())
}
