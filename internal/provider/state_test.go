package provider_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

// Each directory in testdata/state-VERSION holds a configuration, the state that this version wrote for it,
// and what its sandbox held then. The files must never be regenerated.
func openRelease(t *testing.T, name string) (p *acc.Project, server sandbox.Snapshot) {
	read := func(file string) []byte {
		content, err := os.ReadFile(filepath.Join("testdata", "state-"+name, file))
		require.NoError(t, err)
		return content
	}
	require.NoError(t, json.Unmarshal(read("sursa.json"), &server))
	p = acc.NewProjectAt(t, "http://127.0.0.1:8787", sandbox.Options{APIKey: "released", Start: server.CreatedAt.Add(time.Hour)})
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
	for _, name := range []string{
		"0.1.0/plain", "0.1.0/webhook-only", "0.1.0/encrypted", "0.1.0/imported", "0.1.0/revoked",
		"0.2.0/plain", "0.2.0/encrypted", "0.2.0/adopted", "0.2.0/moved",
		"0.3.0/plain", "0.3.0/encrypted", "0.3.0/adopted", "0.3.0/revoked",
	} {
		t.Run(name, func(t *testing.T) {
			if strings.HasSuffix(name, "/adopted") {
				acc.Needs(t, acc.WriteOnly)
			}
			p, _ := openRelease(t, name)
			before := valuesInState(t, p)
			output := p.Do("apply", "-auto-approve")
			assert.Contains(t, output, "No changes")
			assert.Equal(t, name == "0.2.0/plain", strings.Contains(output, "Warning"), "only that one stores a replaced secret: %s", output)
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
	for _, version := range []string{"0.1.0", "0.2.0", "0.3.0"} {
		t.Run(version, func(t *testing.T) {
			p, server := openRelease(t, version+"/unanswered")
			assert.Contains(t, p.Apply(), "finishes a rotation whose reply was lost")
			state := p.State()
			assert.Equal(t, server.Secrets, []string{state.Secret(), state.Text(acc.Rotation, "previous_secret")})
			assert.Equal(t, server.Secrets, p.Webhook().Secrets)
			if version == "0.1.0" {
				assert.Equal(t, "1798877794041001", state.Text(acc.Rotation, "version"), "a large version keeps growing")
			}
		})
	}
}

func TestReleasedStateStillKnowsItsOwner(t *testing.T) {
	p, _ := openRelease(t, "0.2.0/plain")
	p.DeleteByHand()
	assert.Contains(t, p.Do("plan"), "2 to add")
}

func TestReleasedStateTakesNo404ForADeletionBeforeItsFirstRefresh(t *testing.T) {
	p, _ := openRelease(t, "0.1.0/plain")
	released := p.Read("terraform.tfstate")
	p.Do("apply", "-refresh-only", "-auto-approve")
	p.DeleteByHand()
	assert.Contains(t, p.Do("plan"), "2 to add")

	p.Write("terraform.tfstate", released)
	output := p.Fails("plan")
	assert.Contains(t, output, "state does not say yet which organisation")
	assert.Contains(t, output, "terraform state rm")
}
