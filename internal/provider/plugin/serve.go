// Package plugin runs the provider as the process that Terraform starts.
package plugin

import (
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/sursa/terraform-provider-sursa/internal/provider"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const address = "registry.terraform.io/sursa/sursa"

// IsStartedByTerraform tells Terraform from a person who types the program's name.
func IsStartedByTerraform() bool { return os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" }

// Serve returns when Terraform is done with the provider.
func Serve(version string) error {
	outliveSignals()
	silenceUnreadLogs()
	return serve(version)
}

// Debug prints how Terraform can attach to this process, and serves until it is interrupted.
func Debug(version string) error {
	return serve(version, tf6server.WithManagedDebug())
}

func serve(version string, options ...tf6server.ServeOpt) error {
	server := NewServer(provider.Options{Version: version, Clock: transport.SystemClock{}})
	return tf6server.Serve(address, func() tfprotov6.ProviderServer { return server }, options...)
}
