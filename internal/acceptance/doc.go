// Package acceptance tests the provider through a real Terraform or OpenTofu CLI, against the sandbox.
//
// TF_ACC_TERRAFORM_PATH chooses the CLI. A test that needs a feature which that CLI lacks fails,
// unless SURSA_TEST_OLD_CLI is set, and then it is skipped.
package acceptance
