// Package integration runs the manual's recipes against the programs that they name: Vault, the Vault and AWS providers,
// moto, Terragrunt and PostgreSQL. Its tests have the build tag integration, and make integration runs them.
// They install those programs with .ci/tool, and start them on loopback.
package integration
