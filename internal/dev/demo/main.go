// Demo walks examples/demo through a webhook's life, with the built provider, the sandbox
// and the example receiver. It checks every step, and cleans up after itself.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "\nThe demo failed:", err)
		os.Exit(1)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	started := time.Now()
	s := &stage{}
	defer s.tearDown()
	for i, step := range story {
		fmt.Printf("\n%d. %s\n", i+1, step.narration)
		if err := step.play(ctx, s); err != nil {
			return err
		}
	}
	fmt.Printf("\nAll steps passed in %.1f s. The configuration is in examples/demo.\n", time.Since(started).Seconds())
	return nil
}
