package acctest

import (
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-plugin-testing/tfversion"
)

// Feature is a version gate. The library's own would read OpenTofu's versions as Terraform's.
type Feature struct {
	name            string
	terraform, tofu int // the first 1.x that has it
}

const never = 1000

// What not every supported CLI has.
var (
	TestCommand   = Feature{"the test command", 6, 6}
	ImportForEach = Feature{"for_each in import blocks", 7, 7}
	MockProviders = Feature{"mock providers from files", 7, never}
	Functions     = Feature{"provider functions", 8, 7}
	MovesOfType   = Feature{"moves between resource types", 8, 10}
	WriteOnly     = Feature{"ephemeral resources and write-only arguments", 11, 11}
	Identities    = Feature{"resource identity", 12, 12}
	Actions       = Feature{"actions", 14, never}
	Queries       = Feature{"list resources", 14, never}

	SavesSensitivePaths = Feature{"the schema's sensitive paths in state", 8, 9}
)

// CheckTerraformVersion skips only on request, so that a wrong CLI cannot pass for a green run.
func (f Feature) CheckTerraformVersion(_ context.Context, req tfversion.CheckTerraformVersionRequest, resp *tfversion.CheckTerraformVersionResponse) {
	if f.isIn(req.TerraformVersion) {
		return
	}
	if os.Getenv("SURSA_TEST_OLD_CLI") == "" {
		resp.Error = fmt.Errorf("%s lacks %s; set SURSA_TEST_OLD_CLI=1 to skip such tests", cliPath, f.name)
	} else {
		resp.Skip = "the CLI lacks " + f.name
	}
}

// IsAvailable tells whether the CLI under test has the feature.
func (f Feature) IsAvailable() bool { return f.isIn(cliVersion) }

func (f Feature) isIn(cli *version.Version) bool {
	if cliIsTofu {
		return cli.Segments()[1] >= f.tofu
	}
	return cli.Segments()[1] >= f.terraform
}

// Needs is the gate for a test that drives the CLI itself.
func Needs(t *testing.T, feature Feature) {
	t.Helper()
	var verdict tfversion.CheckTerraformVersionResponse
	feature.CheckTerraformVersion(t.Context(), tfversion.CheckTerraformVersionRequest{TerraformVersion: cliVersion}, &verdict)
	if verdict.Error != nil {
		t.Fatal(verdict.Error)
	}
	if verdict.Skip != "" {
		t.Skip(verdict.Skip)
	}
}
