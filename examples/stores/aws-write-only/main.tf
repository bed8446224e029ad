terraform {
  required_version = ">= 1.11"
  required_providers {
    sursa = { source = "sursa/sursa", version = "~> 0.4.0" }
    aws   = { source = "hashicorp/aws", version = "~> 6.46" }
  }
}

variable "age_recipient" {
  description = "The public key, age1…"
  type        = string
}

variable "age_identity" {
  description = "The private key. A variable that is only sensitive would be stored in the plan file."
  type        = string
  sensitive   = true
  ephemeral   = true

  # A plan that rotates does not show the key to the provider.
  validation {
    condition     = strcontains(upper(var.age_identity), "AGE-SECRET-KEY-")
    error_message = "Give the text of the private key, not the name of its file."
  }
}

resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published", "card.updated"]

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id     = sursa_webhook.search.id
  rotate_after   = "90d"
  overlap_hours  = 168
  triggers       = { reason = "initial" } # change this to rotate now
  age_recipients = [var.age_recipient]
}

ephemeral "sursa_webhook_secret" "search" {
  encrypted_secret = sursa_webhook_secret_rotation.search.encrypted_secret
  age_identity     = var.age_identity
}

resource "aws_secretsmanager_secret" "receiver" {
  name = "search/sursa-webhook"
}

resource "aws_secretsmanager_secret_version" "receiver" {
  secret_id                = aws_secretsmanager_secret.receiver.id
  secret_string_wo         = ephemeral.sursa_webhook_secret.search.secret
  secret_string_wo_version = sursa_webhook_secret_rotation.search.version

  # Without this, the AWS provider fails the apply that rotates.
  lifecycle {
    replace_triggered_by = [sursa_webhook_secret_rotation.search.version]
  }
}

resource "sursa_webhook_secret_confirmation" "search" {
  webhook_id        = sursa_webhook.search.id
  secret_wo         = ephemeral.sursa_webhook_secret.search.secret
  secret_wo_version = sursa_webhook_secret_rotation.search.version
  depends_on        = [aws_secretsmanager_secret_version.receiver]
}

resource "sursa_webhook_secret_revocation" "search" {
  webhook_id = sursa_webhook.search.id
  rotated_at = sursa_webhook_secret_rotation.search.rotated_at
  depends_on = [sursa_webhook_secret_confirmation.search]
}
