mock_provider "sursa" {
  source = "./mocks" # the directory with sursa.tfmock.hcl
}

run "plans_and_applies_without_sursa" {
  assert {
    condition     = sursa_webhook_secret_revocation.search.rotated_at == sursa_webhook_secret_rotation.search.rotated_at
    error_message = "The revocation must follow the rotation."
  }
}
