variable "age_identity" {
  description = "The private key. A variable that is only sensitive would be stored in the plan file."
  type        = string
  sensitive   = true
  ephemeral   = true
}

# Pass its secret to a write-only argument, and the rotation's version to that argument's version.
ephemeral "sursa_webhook_secret" "search" {
  encrypted_secret = sursa_webhook_secret_rotation.search.encrypted_secret
  age_identity     = var.age_identity
}
