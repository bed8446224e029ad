//go:build integration

package integration

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
)

// stack is the Terragrunt recipe, with its state in PostgreSQL.
type stack struct {
	*project
	terragrunt string
}

func newStack(t *testing.T) stack {
	s := stack{newProject(t, startVault), tool(t, "terragrunt")}
	s.copy("stores/terragrunt", ".")
	s.Write("store/test_override.tf", impatient)
	require.NoError(t, os.Remove(filepath.Join(s.CLI.Dir, "versions.tf")))
	s.Setenv("PG_CONN_STR", startPostgres(t))
	s.Setenv("TG_TF_PATH", s.CLI.Path)
	s.Setenv("TG_NON_INTERACTIVE", "true")
	s.Setenv("TG_NO_COLOR", "true")
	s.Setenv("TG_TF_FORWARD_STDOUT", "true")
	return s
}

func (s stack) expect(exitCode int, args ...string) string {
	s.t.Helper()
	got, output := s.run(s.terragrunt, args...)
	require.Equal(s.t, exitCode, got, output)
	return output
}

func (s stack) applyAll(exitCode int) string { return s.expect(exitCode, "run", "--all", "apply") }

func TestARotationAndAStoreInTwoTerragruntUnits(t *testing.T) {
	s := newStack(t)
	assert.Contains(t, s.expect(0, "run", "--all", "plan"), "names a webhook that does not exist")
	stop := s.publishSteadily()
	assert.NotContains(t, s.applyAll(0), "Warning: This")
	s.requireHandedOver(1)
	s.Advance(2 * time.Minute) // for the retry of what came before the receiver's first secret

	s.changeTrigger("rotation/main.tf", "audit")
	s.applyAll(0)
	s.requireHandedOver(2)

	// Both units are planned before either is applied, so the store's plan has the old secret.
	s.Advance(91 * acc.Day)
	plans := "--out-dir=" + t.TempDir()
	s.expect(0, "run", "--all", plans, "plan")
	s.expect(0, "run", "--all", plans, "apply")
	require.Equal(t, 3, s.Webhook().Rotations)
	require.Len(t, s.Webhook().Secrets, 2, "nothing is revoked")
	s.Advance(25 * time.Hour)
	s.applyAll(0)
	s.requireHandedOver(3)

	s.Write("old-secret.txt", s.Webhook().Secrets[0])
	s.changeTrigger("rotation/main.tf", "leaked")
	s.applyAll(0)
	s.requireHandedOver(4)
	exitCode, output := s.run(acc.Binary(t), "confirm", s.Webhook().ID, "-secret-file", "old-secret.txt", "-wait", "0s")
	assert.Equal(t, 2, exitCode, output)

	s.store.allowWrites(s.project, false)
	s.changeTrigger("rotation/main.tf", "denied")
	s.applyAll(1)
	s.store.allowWrites(s.project, true)
	assert.Contains(t, s.applyAll(1), "refuses the secret")
	s.expect(0, "run", "--working-dir", "store", "--", "state", "rm", "vault_kv_secret_v2.search")
	s.applyAll(0)
	s.requireHandedOver(5)
	s.assertAllArrived(stop())
}
