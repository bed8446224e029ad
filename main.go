// terraform-provider-sursa manages the webhooks of Sursa. Terraform starts it as a plugin; people run its commands.
package main

import (
	"log"
	"os"
	"slices"

	"github.com/sursa/terraform-provider-sursa/internal/cli"
	"github.com/sursa/terraform-provider-sursa/internal/provider/plugin"
)

// version is written only here. The makefile reads it, and a release's tag must match it.
var version = "0.4.0"

func main() {
	var err error
	args := os.Args[1:]
	switch {
	case len(args) == 0 && plugin.IsStartedByTerraform():
		err = plugin.Serve(version)
	case slices.Equal(args, []string{"-debug"}):
		err = plugin.Debug(version)
	default:
		os.Exit(cli.Main(version, args))
	}
	if err != nil {
		log.Fatal(err)
	}
}
