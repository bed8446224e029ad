package acceptance

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
)

// What all tests share.
var (
	cliPath      string
	cliIsTofu    bool
	cliMinor     int
	mirror       driver.Mirror
	receiverPath string
)

func TestMain(m *testing.M) {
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
	for name, value := range map[string]string{
		"CHECKPOINT_DISABLE": "1", "SURSA_ENDPOINT": "http://127.0.0.1:1", "SURSA_API_KEY": "",
		"TF_LOG_SDK": "off", "TF_LOG_SDK_PROTO": "off", "TF_LOG_SDK_FRAMEWORK": "off", "TF_LOG_PROVIDER_SURSA": "off",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	var cliErr, receiverErr error
	cliPath, cliErr = driver.FindCLI(ctx)
	receiverPath, receiverErr = driver.Build(ctx, "./examples/receiver", "receiver")
	_, providerErr := driver.BuildProvider(ctx, mirror)
	timeProvider, timeErr := driver.Tool(ctx, "provider-time")
	if err := errors.Join(err, cliErr, receiverErr, providerErr, timeErr, mirror.Add("hashicorp/time", timeProvider)); err != nil {
		return err
	}
	version, err := exec.CommandContext(ctx, cliPath, "version").Output()
	if err != nil {
		return err
	}
	var product string
	_, err = fmt.Sscanf(string(version), "%s v1.%d", &product, &cliMinor)
	cliIsTofu = strings.EqualFold(product, "OpenTofu")
	return err
}

// feature gives the first 1.x version of each CLI that has it.
type feature struct {
	name            string
	terraform, tofu int
}

const never = 1000

var (
	testCommand = feature{"the test command", 6, 6}
	functions   = feature{"provider functions", 8, 7}
	ephemerals  = feature{"ephemeral resources and write-only arguments", 11, 11}
	identities  = feature{"resource identity", 12, 12}
	actions     = feature{"actions", 14, never}
	queries     = feature{"list resources", 14, never}
)

func needs(t *testing.T, features ...feature) {
	t.Helper()
	for _, f := range features {
		since := f.terraform
		if cliIsTofu {
			since = f.tofu
		}
		if cliMinor >= since {
			continue
		}
		if os.Getenv("SURSA_TEST_OLD_CLI") == "" {
			t.Fatalf("%s lacks %s; set SURSA_TEST_OLD_CLI=1 to skip such tests", cliPath, f.name)
		}
		t.Skipf("the CLI lacks %s", f.name)
	}
}
