// Bench times the provider, and the generic restapi provider where it can do the same, under a
// real CLI against the sandbox. Terraform's own terraform_data is the floor.
// They take turns, and the table shows medians.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
)

func main() {
	only := flag.String("run", "", "run only the scenarios whose name matches this `regexp`")
	rounds := flag.Int("rounds", 5, "how often to time each scenario")
	flag.Parse()
	if err := run(*only, max(1, *rounds)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(only string, rounds int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	selected, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "sursa-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := bench{dir: dir, mirror: driver.Mirror(filepath.Join(dir, "mirror")), rounds: rounds}
	var buildErr error
	b.providerPath, buildErr = driver.BuildProvider(ctx, b.mirror)
	peer, peerErr := driver.Tool(ctx, "provider-restapi")
	b.cliPath, err = driver.FindCLI(ctx)
	if err := errors.Join(err, buildErr, peerErr, b.mirror.Add("hashicorp/restapi", peer)); err != nil {
		return err
	}

	fmt.Println("| Work | Time | Requests | Memory | restapi time | Requests | Memory | Speed-up | Floor | Times the floor |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, s := range scenarios() {
		if !selected.MatchString(s.name) {
			continue
		}
		medians, err := b.measure(ctx, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Printf("| %s | %s |\n", s.name, medians)
	}
	return nil
}
