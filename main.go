// terraform-provider-sursa manages the webhooks of Sursa. Terraform starts it; people start its sandbox.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// version is stamped in by the build.
var version = "dev"

const usage = `This is a plugin, which Terraform or OpenTofu starts. It also has two commands:

  terraform-provider-sursa sandbox [flags]  run an in-memory Sursa; -help lists the flags
  terraform-provider-sursa version          print the version`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return serve()
	}
	switch strings.TrimLeft(args[0], "-") {
	case "sandbox":
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return sandbox.Run(ctx, args[1:], os.Stdout)
	case "version":
		fmt.Println(version)
	case "help", "h":
		fmt.Println(usage)
	default:
		return fmt.Errorf("unknown command %q\n\n%s", args[0], usage)
	}
	return nil
}

func serve() error {
	outliveSIGTERM()
	silenceUnreadLogs()
	// The SDK makes much garbage around a tiny live heap. Ballast that is never touched takes no
	// memory and makes collections rarer, without multiplying a large heap as a higher GOGC would.
	defer runtime.KeepAlive(make([]byte, 24<<20))
	return tf6server.Serve("registry.terraform.io/sursa/sursa", func() tfprotov6.ProviderServer {
		return provider.NewServer(version, sursa.SystemClock{})
	})
}

// outliveSIGTERM lets calls that return a secret finish when a CI runner signals the whole
// process group. Terraform gets the signal too, and stops the provider once it has saved state.
func outliveSIGTERM() {
	terraform := os.Getppid()
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	go func() {
		<-terminated
		for os.Getppid() == terraform {
			time.Sleep(time.Second)
		}
		os.Exit(1)
	}()
}

// silenceUnreadLogs stops the SDK from formatting TRACE lines that Terraform would only throw away.
func silenceUnreadLogs() {
	asksForLogs := func(variable string) bool {
		name, level, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "TF_LOG") && level != "" && !strings.EqualFold(level, "off")
	}
	if slices.ContainsFunc(os.Environ(), asksForLogs) {
		return
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_PROVIDER_SURSA"} {
		_ = os.Setenv(name, "off") // fails only for a malformed name
	}
}
