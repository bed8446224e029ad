package webhook_test

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/provider"
	"github.com/sursa/terraform-provider-sursa/internal/provider/plugin"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func TestMoveFromRestapiKeepsTheIDAndTheSecret(t *testing.T) {
	acc.Needs(t, acc.MovesOfType)
	if _, err := exec.LookPath("micromamba"); err != nil && os.Getenv("CI") == "" {
		t.Skip("installing the restapi provider needs micromamba")
	}
	acc.Install(t, "restapi")
	p := acc.NewProject(t, sandbox.Options{FirstID: 1798877791551})
	p.Write("restapi.tf", fmt.Sprintf(`
provider "restapi" {
  uri                  = %q
  headers              = { Authorization = "Bearer %s" }
  write_returns_object = true
}`, p.Endpoint, p.APIKey()))
	p.Config(`
resource "restapi_object" "search" {
  path                    = "/v1/webhooks"
  ignore_server_additions = true
  data                    = jsonencode({ url = "` + acc.HookURL + `", events = ["card.updated", "card.published"] })
}`).Do("init")
	p.Apply()
	before := p.Webhook()

	p.Requests()
	output := p.Config(acc.Example(t, "guides/importing/from-restapi.tf")).Apply()
	assert.Contains(t, output, "0 added, 0 changed, 0 destroyed")
	assert.Zero(t, acc.Writes(p.Requests()))
	state := p.State()
	assert.Equal(t, before.ID, state.Text("sursa_webhook.search", "id"))
	assert.Equal(t, before.Secrets[0], state.Text("sursa_webhook.search", "secret"))
}

func TestMoveSaysWhatItCannotKeep(t *testing.T) {
	server := plugin.NewServer(provider.Options{})
	for source, want := range map[string]string{
		`{"id":"7","path":"/v1/webhooks/","create_response":null}`: "A moved webhook has no secret in state",
		`{"id":"7","path":"/v1/cards"}`:                            "This restapi_object is not a Sursa webhook",
	} {
		resp, err := server.MoveResourceState(t.Context(), &tfprotov6.MoveResourceStateRequest{
			SourceTypeName: "restapi_object", SourceState: &tfprotov6.RawState{JSON: []byte(source)}, TargetTypeName: "sursa_webhook",
		})
		require.NoError(t, err)
		require.Len(t, resp.Diagnostics, 1)
		assert.Equal(t, want, resp.Diagnostics[0].Summary)
	}
}
