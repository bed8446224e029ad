package provider_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// Each directory in testdata/state-v0 holds a configuration, the state that version 0.1.0 wrote for it,
// and what its sandbox held then. The files must never be regenerated.
func openRelease(t *testing.T, name string) (p *acc.Project, server sandbox.Snapshot) {
	read := func(file string) []byte {
		content, err := os.ReadFile(filepath.Join("testdata", "state-v0", name, file))
		require.NoError(t, err)
		return content
	}
	require.NoError(t, json.Unmarshal(read("sursa.json"), &server))
	p = acc.NewProject(t, sandbox.Options{Start: server.CreatedAt.Add(time.Hour)})
	require.NoError(t, p.Restore(server))
	state := read("state.json")
	if !acc.SavesSensitivePaths.IsAvailable() {
		// Such a CLI takes the paths that a newer one saved for a change.
		state = regexp.MustCompile(`(?s)"sensitive_attributes": \[\n.*?\n {10}\]`).ReplaceAll(state, []byte(`"sensitive_attributes": []`))
	}
	p.Config(string(read("main.tf"))).Write("terraform.tfstate", string(state))
	return p, server
}

type savedValues map[string]map[string]json.RawMessage // by resource type and attribute

func valuesInState(t *testing.T, p *acc.Project) savedValues {
	var state struct {
		Resources []struct {
			Type      string
			Instances []struct{ Attributes map[string]json.RawMessage }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(p.Read("terraform.tfstate")), &state))
	values := savedValues{}
	for _, saved := range state.Resources {
		values[saved.Type] = saved.Instances[0].Attributes
	}
	require.NotEmpty(t, values)
	return values
}

func TestReleasedStateOpensWholeAndPlansNothing(t *testing.T) {
	for _, name := range []string{"plain", "webhook-only", "encrypted", "imported", "revoked"} {
		t.Run(name, func(t *testing.T) {
			p, _ := openRelease(t, name)
			before := valuesInState(t, p)
			assert.NotContains(t, p.PlanIsEmpty(), "Warning")
			assert.Contains(t, p.Apply(), "0 added, 0 changed, 0 destroyed")
			assert.Zero(t, acc.Writes(p.Requests()))

			after := valuesInState(t, p)
			for kind, attributes := range before {
				for name, value := range attributes {
					assert.JSONEq(t, string(value), string(after[kind][name]), "%s.%s", kind, name)
				}
			}
		})
	}
}

func TestReleasedStateFetchesItsUnansweredRotation(t *testing.T) {
	p, server := openRelease(t, "unanswered")
	assert.Contains(t, p.Apply(), "finishes a rotation whose reply was lost")
	state := p.State()
	assert.Equal(t, server.Secrets, []string{state.Secret(), state.Text(acc.Rotation, "previous_secret")})
	assert.Equal(t, server.Secrets, p.Webhook().Secrets)
	assert.Equal(t, "1798877794041001", state.Text(acc.Rotation, "version"), "a large version keeps growing")
}

func TestReleasedStateTakesNo404ForADeletionBeforeItsFirstRefresh(t *testing.T) {
	p, _ := openRelease(t, "plain")
	released := p.Read("terraform.tfstate")
	p.Do("apply", "-refresh-only", "-auto-approve")
	p.DeleteByHand()
	assert.Contains(t, p.Do("plan"), "2 to add")

	p.Write("terraform.tfstate", released)
	output := p.Fails("plan")
	assert.Contains(t, output, "state does not say yet which organisation")
	assert.Contains(t, output, "terraform state rm")
}
