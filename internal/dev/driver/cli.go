// Package driver drives a real Terraform or OpenTofu CLI for the tests, the demo and the
// benchmarks, cut off from the network and from the user's own settings.
package driver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// ProviderSource is the provider's address without a host.
const ProviderSource = "sursa/sursa"

// RequiredProviders is the block that every configuration needs.
const RequiredProviders = `terraform {
  required_providers {
    sursa = { source = "` + ProviderSource + `" }
  }
}
`

// Hosts are where Terraform and OpenTofu look for a provider whose source names none.
var Hosts = []string{"registry.terraform.io", "registry.opentofu.org"}

// Mirror is a directory that CLIs install providers from, and from nowhere else.
type Mirror string

// Add links a provider's executable into the mirror. Its version is the one in its name, or else that of this provider.
func (m Mirror) Add(source, executable string) error {
	_, version, hasVersion := strings.Cut(filepath.Base(executable), "_v")
	if !hasVersion {
		version = Version()
	}
	for _, host := range Hosts {
		dir := filepath.Join(string(m), host, source, version, runtime.GOOS+"_"+runtime.GOARCH)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
		if err := os.Symlink(executable, filepath.Join(dir, "terraform-provider-"+filepath.Base(source)+"_v"+version)); err != nil {
			return err
		}
	}
	return nil
}

// WriteCLIConfig writes a file for TF_CLI_CONFIG_FILE into dir, and returns its path.
func (m Mirror) WriteCLIConfig(dir string) (string, error) {
	path := filepath.Join(dir, "cli.tfrc")
	text := fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", m)
	return path, os.WriteFile(path, text, 0o600)
}

// CLI runs Terraform or OpenTofu in one directory.
type CLI struct {
	Path string
	Dir  string
	Env  []string
}

// NewCLI prepares dir. The environment always names an endpoint, so that nothing can reach the real service.
func NewCLI(path, dir string, mirror Mirror, endpoint, apiKey string) (*CLI, error) {
	settings, err := mirror.WriteCLIConfig(dir)
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TF_") })
	env = append(env, "CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_CONFIG_FILE="+settings,
		"SURSA_ENDPOINT="+endpoint, "SURSA_API_KEY="+apiKey)
	return &CLI{Path: path, Dir: dir, Env: env}, err
}

// Command prepares a command with colours off.
func (c *CLI) Command(ctx context.Context, subcommand string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, c.Path, slices.Concat(strings.Fields(subcommand), []string{"-no-color"}, args)...)
	command.Dir = c.Dir
	command.Env = c.Env
	return command
}

// Run returns a command's output. If it fails, the error has the output too.
func (c *CLI) Run(ctx context.Context, subcommand string, args ...string) (string, error) {
	output, err := c.Command(ctx, subcommand, args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %s %s: %w\n%s", filepath.Base(c.Path), subcommand, strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// Write puts a file into the working directory.
func (c *CLI) Write(name, content string) error {
	return os.WriteFile(filepath.Join(c.Dir, name), []byte(content), 0o600)
}
