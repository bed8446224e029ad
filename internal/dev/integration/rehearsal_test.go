//go:build integration && rehearsal

package integration

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	acc "github.com/sursa/terraform-provider-sursa/internal/acctest"
	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

const (
	providerRepository = "example/terraform-provider-sursa"
	passphrase         = "a throw-away key"
)

func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", script)
	command.Dir = dir
	command.Env = append(os.Environ(), env...)
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, "%s\n%s%s", script, output, &stderr)
	return string(output)
}

// release is what the release workflow has published.
type release struct {
	*gitHub
	publicKey string
	clone     string
}

func (r release) asset(format string) []byte {
	return r.of(providerRepository)[fmt.Sprintf(format, driver.Version())]
}

func TestRehearsalOfTheReleaseAndEightNights(t *testing.T) {
	published := rehearseRelease(t)
	t.Run("every zip has a signed checksum", published.checkSignatures)
	t.Run("the same source gives the same bytes", published.checkReproducible)
	t.Run("the zips work", func(t *testing.T) {
		shell(t, published.clone, `.ci/try-dist "$(.ci/tool cli)" "$(.ci/tool tofu)"`)
	})
	t.Run("eight nights", published.rehearseNights)
}

func cloneRepository(t *testing.T) string {
	clone := filepath.Join(t.TempDir(), "clone")
	shell(t, "", fmt.Sprintf("git clone -q %[1]q %[2]q && mkdir -p %[1]q/.tools && ln -s %[1]q/.tools %[2]q", driver.InRepository("."), clone))
	return clone
}

func rehearseRelease(t *testing.T) release {
	r := release{gitHub: startGitHub(t, providerRepository, "release-token", "reader-token"), clone: cloneRepository(t)}
	tag := "v" + driver.Version()
	shell(t, r.clone, "git tag -f "+tag)
	keys := shell(t, "", `trap 'gpgconf --kill gpg-agent' EXIT
		gpg() { command gpg --batch --pinentry-mode loopback --passphrase "$PASSPHRASE" "$@"; }
		gpg --quick-generate-key Rehearsal rsa2048 sign
		gpg --armor --export && echo SPLIT && gpg --armor --export-secret-keys`, "GNUPGHOME="+shortTempDir(t), "PASSPHRASE="+passphrase)
	var privateKey string
	r.publicKey, privateKey, _ = strings.Cut(keys, "SPLIT\n")
	micromamba, err := exec.LookPath("micromamba")
	require.NoError(t, err)

	result := runner{
		t: t, workspace: r.clone, gitHub: r.gitHub,
		path: []string{filepath.Dir(tool(t, "gh")), os.Getenv("PATH")},
		env:  append(os.Environ(), "GITHUB_REF_NAME="+tag, "MAMBA_EXE="+micromamba),
		contexts: map[string]string{
			"secrets.GPG_PRIVATE_KEY": privateKey, "secrets.GPG_PASSPHRASE": passphrase,
			"github.token": "release-token", "github.repository": providerRepository,
		},
	}.run(filepath.Join(r.clone, ".github/workflows/release.yml"), "release")
	t.Log(result.log)
	require.Empty(t, result.failedStep)
	return r
}

// download puts every asset into a directory.
func (r release) download(t *testing.T, dir string) {
	require.NoError(t, os.MkdirAll(dir, 0o700))
	for name, content := range r.of(providerRepository) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
}

func (r release) checkSignatures(t *testing.T) {
	dir := t.TempDir()
	r.download(t, dir)
	checked := shell(t, dir, `gpg --dearmor <<<"$KEY" >key.gpg
		for list in *_SHA256SUMS *_checksums.txt; do gpgv --keyring ./key.gpg "$list.sig" "$list"; sha256sum --check "$list"; done`,
		"KEY="+r.publicKey, "GNUPGHOME="+shortTempDir(t))
	for name := range r.of(providerRepository) {
		if strings.HasSuffix(name, ".zip") || strings.HasSuffix(name, ".json") {
			assert.Contains(t, checked, name+": OK")
		}
	}
	for _, platform := range []string{"linux_amd64", "linux_arm64", "linux_arm", "darwin_amd64", "darwin_arm64", "windows_amd64"} {
		assert.NotEmpty(t, r.asset("terraform-provider-sursa_%s_"+platform+".zip"), platform)
	}
	assert.NotContains(t, string(r.asset("terraform-provider-sursa_%s_SHA256SUMS")), "sursa-commands")
}

// checkReproducible builds in another directory, from another commit, and without the tag.
func (r release) checkReproducible(t *testing.T) {
	other := cloneRepository(t)
	shell(t, other, `git -c user.name=x -c user.email=x@example.com commit -q --allow-empty -m later
		make dist install TARGETS=linux_amd64 PLUGINS=.build/plugins BINDIR=.build/bin`)
	sumOf := func(name string) [sha256.Size]byte {
		content, err := os.ReadFile(filepath.Join(other, name))
		require.NoError(t, err)
		return sha256.Sum256(content)
	}
	released := r.asset("terraform-provider-sursa_%s_linux_amd64.zip")
	assert.Equal(t, sha256.Sum256(released), sumOf("dist/terraform-provider-sursa_"+driver.Version()+"_linux_amd64.zip"))
	archive, err := zip.NewReader(bytes.NewReader(released), int64(len(released)))
	require.NoError(t, err)
	program, err := fs.ReadFile(archive, "terraform-provider-sursa_v"+driver.Version())
	require.NoError(t, err)
	assert.Equal(t, sha256.Sum256(program), sumOf(".build/bin/terraform-provider-sursa"))
}

// team is a repository with the Vault recipe, a committed lock file and the nightly job.
type team struct {
	*project
	release release
	source  string
	cancel  chan struct{}
}

// env is what a person and the job both have: the backend, Vault and the sandbox's endpoint.
func (m team) env() []string {
	return slices.DeleteFunc(slices.Clone(m.CLI.Env), func(variable string) bool {
		return strings.HasPrefix(variable, "TF_CLI_CONFIG_FILE=") || strings.HasPrefix(variable, "SURSA_API_KEY=")
	})
}

// newHome has the Vault provider, which a real machine would get from the Registry.
func (m team) newHome() string {
	home := m.t.TempDir()
	require.NoError(m.t, driver.Mirror(filepath.Join(home, ".terraform.d/plugins")).Add("hashicorp/vault", tool(m.t, "provider-vault")))
	return home
}

func (r release) newTeam(t *testing.T) (_ team, asPerson func(script string)) {
	m := team{project: newProject(t, startVault), release: r, source: t.TempDir(), cancel: make(chan struct{}, 1)}
	m.Setenv("PG_CONN_STR", startPostgres(t))
	home := m.newHome()
	r.download(t, filepath.Join(home, ".terraform.d/plugins/registry.terraform.io/sursa/sursa"))
	asPerson = func(script string) {
		path := "PATH=" + filepath.Dir(m.CLI.Path) + ":" + os.Getenv("PATH")
		shell(t, m.source, script, append(m.env(), "HOME="+home, path, "SURSA_API_KEY="+m.APIKey(), "TF_DATA_DIR="+home+"/data")...)
	}
	asPerson(fmt.Sprintf(`cp -r %[1]q/stores/vault/main.tf %[1]q/pipeline/policy .
		printf 'terraform {\n  backend "pg" {}\n}\n' >backend.tf
		echo '%[2]s' >override.tf
		terraform init
		terraform providers lock -fs-mirror="$HOME/.terraform.d/plugins" -platform=linux_amd64 -platform=darwin_arm64 sursa/sursa
		terraform apply -auto-approve`, driver.InRepository("examples"), impatient))

	conftest := t.TempDir()
	shell(t, conftest, `tar -czf conftest_0.68.0_Linux_x86_64.tar.gz -C "$FROM" conftest && sha256sum *.gz >checksums.txt`, "FROM="+filepath.Dir(tool(t, "conftest")))
	for _, name := range []string{"conftest_0.68.0_Linux_x86_64.tar.gz", "checksums.txt"} {
		content, err := os.ReadFile(filepath.Join(conftest, name))
		require.NoError(t, err)
		r.put("open-policy-agent/conftest", name, content)
	}
	return m, asPerson
}

// runJob starts on a new machine with a new checkout.
func (m team) runJob() outcome {
	workspace := m.t.TempDir()
	require.NoError(m.t, os.CopyFS(workspace, os.DirFS(m.source)))
	result := runner{
		t: m.t, workspace: workspace, gitHub: m.release.gitHub, cancel: m.cancel,
		path: []string{filepath.Dir(m.CLI.Path), filepath.Dir(tool(m.t, "gh")), "/usr/bin", "/bin"},
		env:  append(m.env(), "HOME="+m.newHome()),
		contexts: map[string]string{
			"secrets.SURSA_API_KEY": m.APIKey(), "secrets.SURSA_PROVIDER_TOKEN": "reader-token", "github.token": "team-token",
			"vars.SURSA_PROVIDER_REPOSITORY": providerRepository, "vars.SURSA_PROVIDER_PUBLIC_KEY": m.release.publicKey,
		},
	}.run(driver.InRepository("examples/pipeline/nightly.yml"), "rotate")
	acc.AssertAbsent(m.t, "the job's log", result.log, append(m.Webhook().Secrets, m.APIKey())...)
	return result
}

func (r release) rehearseNights(t *testing.T) {
	m, asPerson := r.newTeam(t)
	var events []string
	night := func(failedStep string) outcome {
		t.Helper()
		events = append(events, m.PublishCard())
		m.Advance(acc.Day)
		result := m.runJob()
		require.Equal(t, failedStep, result.failedStep, result.log)
		return result
	}
	m.Advance(88 * acc.Day)
	night("")
	m.requireHandedOver(1)

	// The rotation is due, and the store fails. Its provider saves that write as done, so the next night fails too, and says what to do.
	m.store.allowWrites(m.project, false)
	night("Apply")
	m.store.allowWrites(m.project, true)
	assert.Contains(t, strings.Join(strings.Fields(night("Apply").log), " "), "run terraform state rm")
	asPerson("terraform state rm vault_kv_secret_v2.search")

	m.Inject(sandbox.RevokeSecret, 1, func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		m.cancel <- struct{}{}
		_, _ = io.Copy(io.Discard, request.Body)
		sandbox.Hang(w, request, next)
	})
	assert.Contains(t, night("Apply").log, "Interrupt received")
	require.Len(t, m.Webhook().Secrets, 2)

	for range 4 {
		night("")
		m.requireHandedOver(2)
	}
	m.assertAllArrived(events)

	name := "terraform-provider-sursa_" + driver.Version() + "_linux_amd64.zip"
	r.put(providerRepository, name, append(r.of(providerRepository)[name], 0))
	assert.Equal(t, "Install the provider", m.runJob().failedStep, "a zip that does not match its checksum")
}
