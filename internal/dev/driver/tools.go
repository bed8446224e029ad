package driver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
)

// InRepository returns the absolute form of a path in this checkout.
func InRepository(path string) string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..", "..", path)
}

// output runs one command at a time in the checkout, since the tests of several packages install and build the same things.
func output(ctx context.Context, name string, args ...string) (string, error) {
	lock, err := os.Open(InRepository("GNUmakefile"))
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	command := exec.CommandContext(ctx, name, args...)
	command.Dir = InRepository(".")
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w", name, strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(printed)), err
}

// Tool returns the path of a pinned tool, installing it if need be.
func Tool(ctx context.Context, name string) (string, error) {
	return output(ctx, InRepository(".ci/tool"), name)
}

// FindCLI returns TF_ACC_TERRAFORM_PATH, or else a Terraform that has every feature.
func FindCLI(ctx context.Context) (string, error) {
	if path := os.Getenv("TF_ACC_TERRAFORM_PATH"); path != "" {
		return exec.LookPath(path)
	}
	return Tool(ctx, "cli")
}

// Build compiles one of the repository's programs as a release would, and returns its path.
func Build(ctx context.Context, pkg, name string) (string, error) {
	executable := InRepository(filepath.Join(".build", name))
	_, err := output(ctx, "go", "build", "-ldflags=-s -w", "-o", executable, pkg)
	return executable, err
}

// BuildProvider compiles the provider, adds it to the mirror and returns its path.
func BuildProvider(ctx context.Context, mirror Mirror) (string, error) {
	executable, err := Build(ctx, ".", "terraform-provider-sursa")
	if err != nil {
		return "", err
	}
	return executable, mirror.Add(ProviderSource, executable)
}

var versionLine = regexp.MustCompile(`var version = "(.*)"`)

// Version returns the provider's, as the makefile reads it.
func Version() string {
	source, _ := os.ReadFile(InRepository("main.go")) // without it, nothing builds either
	return string(versionLine.FindSubmatch(source)[1])
}

// NodeWith installs the npm packages of a directory in the checkout, unless they are there, and returns the path of Node.
func NodeWith(ctx context.Context, dir string) (string, error) {
	return output(ctx, InRepository(".ci/tool"), "node-with", InRepository(dir))
}
