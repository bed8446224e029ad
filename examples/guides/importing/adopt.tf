variable "search_secret" {
  description = "The secret that the receiver holds. Only the first apply needs it."
  type        = string
  default     = "" # in a terraform test, set it to this: that needs a value for every ephemeral variable
  sensitive   = true
  ephemeral   = true
}

import {
  to = sursa_webhook.search
  id = "https://hooks.example.com/sursa"
}

import {
  to = sursa_webhook_secret_rotation.search
  id = "https://hooks.example.com/sursa"
}

resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published"]

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id         = sursa_webhook.search.id
  existing_secret_wo = var.search_secret == "" ? null : var.search_secret
}
