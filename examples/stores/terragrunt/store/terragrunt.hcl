include "root" {
  path = find_in_parent_folders("root.hcl")
}

dependency "rotation" {
  config_path = "../rotation"

  # For the plan of a new stack. The provider checks their form, so keep it.
  mock_outputs_allowed_terraform_commands = ["init", "validate", "plan"]
  mock_outputs = {
    webhook_id = "mock-id"
    secret     = "whsec_${uuid()}" # random, since a saved plan would write it to the store
    rotated_at = "2027-01-01T00:00:00Z"
  }
}

inputs = {
  webhook_id = dependency.rotation.outputs.webhook_id
  secret     = dependency.rotation.outputs.secret
  rotated_at = dependency.rotation.outputs.rotated_at
}
