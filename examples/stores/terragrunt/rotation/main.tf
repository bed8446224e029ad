terraform {
  required_providers {
    sursa = { source = "sursa/sursa", version = "~> 0.4.0" }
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

output "webhook_id" {
  value = sursa_webhook.search.id
}

output "secret" {
  value     = sursa_webhook_secret_rotation.search.secret
  sensitive = true
}

output "rotated_at" {
  value = sursa_webhook_secret_rotation.search.rotated_at
}
