terraform {
  required_providers {
    sursa = { source = "sursa/sursa", version = "~> 0.4.0" }
    aws   = { source = "hashicorp/aws", version = "~> 6.46" }
  }
}

resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published", "card.updated"]

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id    = sursa_webhook.search.id
  rotate_after  = "90d"
  overlap_hours = 168
  triggers      = { reason = "initial" } # change this to rotate now
}

resource "aws_secretsmanager_secret" "receiver" {
  name = "search/sursa-webhook"
}

resource "aws_secretsmanager_secret_version" "receiver" {
  secret_id     = aws_secretsmanager_secret.receiver.id
  secret_string = sursa_webhook_secret_rotation.search.secret

  # Without this, the AWS provider fails the apply that rotates.
  lifecycle {
    replace_triggered_by = [sursa_webhook_secret_rotation.search.version]
  }
}

resource "sursa_webhook_secret_confirmation" "search" {
  webhook_id = sursa_webhook.search.id
  secret     = sursa_webhook_secret_rotation.search.secret
  depends_on = [aws_secretsmanager_secret_version.receiver]
}

resource "sursa_webhook_secret_revocation" "search" {
  webhook_id = sursa_webhook.search.id
  rotated_at = sursa_webhook_secret_rotation.search.rotated_at
  depends_on = [sursa_webhook_secret_confirmation.search]
}
