terraform {
  required_providers {
    sursa = { source = "sursa/sursa", version = "~> 0.4.0" }
  }
}

variable "rotation" {
  description = "Change this to rotate the secret."
  default     = "first"
}

resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published", "card.updated"]

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id = sursa_webhook.search.id
  triggers   = { rotation = var.rotation }
}

output "secret" {
  value     = sursa_webhook_secret_rotation.search.secret
  sensitive = true
}
