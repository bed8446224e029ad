# A webhook whose secret rotates every 90 days, or when var.rotation changes.

terraform {
  required_providers {
    sursa = { source = "sursa/sursa" }
  }
}

variable "url" {
  type = string
}

variable "rotation" {
  type    = string
  default = "first"
}

resource "sursa_webhook" "this" {
  url                = var.url
  events             = ["card.published", "card.updated"]
  resume_when_paused = true

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "this" {
  webhook_id   = sursa_webhook.this.id
  rotate_after = "90d"
  triggers     = { rotation = var.rotation }
}

output "id" {
  value = sursa_webhook.this.id
}

output "secret" {
  value     = sursa_webhook_secret_rotation.this.secret
  sensitive = true
}
