// Package acctest is what the acceptance tests share.
//
// A test makes a [World], which is Sursa and a receiver, and runs terraform-plugin-testing steps in it
// with [World.Run]. For what that library cannot do, such as signals, logs and what the CLI prints,
// it drives the CLI itself in a [Project].
//
// TF_ACC_TERRAFORM_PATH chooses the CLI. A test that needs a feature which that CLI lacks fails,
// unless SURSA_TEST_OLD_CLI is set, and then it is skipped.
package acctest

import (
	"context"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-exec/tfexec"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
)

// What all tests of a package share.
var (
	cliPath    string
	cliIsTofu  bool
	cliVersion *version.Version
	mirror     driver.Mirror
)

// gcPercent saves the CLI, and a provider inside the tests, about a quarter of their time.
const gcPercent = 400

func init() { debug.SetGCPercent(gcPercent) }

// Main is the TestMain of every package with acceptance tests.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "sursa-mirror-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	mirror = driver.Mirror(dir)
	if err := prepare(context.Background()); err != nil {
		log.Panic(err)
	}
	m.Run()
}

func prepare(ctx context.Context) (err error) {
	if err := os.Setenv("CHECKPOINT_DISABLE", "1"); err != nil {
		return err
	}
	if err := findCLI(ctx); err != nil {
		return err
	}
	settings, err := mirror.WriteCLIConfig(string(mirror))
	if err != nil {
		return err
	}
	environment := map[string]string{
		"SURSA_ENDPOINT": "http://127.0.0.1:1", "SURSA_API_KEY": "", "SURSA_WEBHOOK_SECRET": "",
		"TF_ACC_TERRAFORM_PATH": cliPath, "TF_CLI_CONFIG_FILE": settings, "TF_ACC_PROVIDER_NAMESPACE": "hashicorp",
		"GOGC":       strconv.Itoa(gcPercent),
		"TF_LOG_SDK": "off", "TF_LOG_SDK_PROTO": "off", "TF_LOG_SDK_FRAMEWORK": "off", "TF_LOG_PROVIDER_SURSA": "off",
	}
	if cliIsTofu {
		environment["TF_ACC_PROVIDER_HOST"] = driver.Hosts[1]
	}
	for name, value := range environment {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

func findCLI(ctx context.Context) (err error) {
	if cliPath, err = driver.FindCLI(ctx); err != nil {
		return err
	}
	cli, err := tfexec.NewTerraform(string(mirror), cliPath)
	if err != nil {
		return err
	}
	if cliVersion, _, err = cli.Version(ctx, true); err != nil {
		return err
	}
	banner, err := exec.CommandContext(ctx, cliPath, "version").Output()
	cliIsTofu = strings.HasPrefix(string(banner), "OpenTofu")
	return err
}

var (
	buildProvider = sync.OnceValues(func() (string, error) { return driver.BuildProvider(context.Background(), mirror) })
	installing    sync.Mutex
)

// Binary returns the path of the provider, built as a release would be.
func Binary(t *testing.T) string {
	path, err := buildProvider()
	require.NoError(t, err)
	return path
}

// Tool returns the path of a tool in .ci/tool. Outside CI, a test is skipped if it cannot be installed.
func Tool(t *testing.T, name string) string {
	path, err := driver.Tool(t.Context(), name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	require.NoError(t, err)
	return path
}

// Install makes one of the providers in .ci/tool available as hashicorp/NAME.
func Install(t *testing.T, name string) {
	installing.Lock()
	defer installing.Unlock()
	if _, err := os.Stat(filepath.Join(string(mirror), driver.Hosts[0], "hashicorp", name)); err == nil {
		return
	}
	path, err := driver.Tool(t.Context(), "provider-"+name)
	require.NoError(t, err)
	require.NoError(t, mirror.Add("hashicorp/"+name, path))
}
