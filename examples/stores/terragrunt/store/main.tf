terraform {
  required_providers {
    sursa = { source = "sursa/sursa", version = "~> 0.4.0" }
    vault = { source = "hashicorp/vault", version = "~> 5.9" }
  }
}

variable "webhook_id" {
  type = string
}

variable "secret" {
  type      = string
  sensitive = true
}

variable "rotated_at" {
  type = string
}

resource "vault_kv_secret_v2" "search" {
  mount     = "secret"
  name      = "search/sursa-webhook"
  data_json = jsonencode({ secret = var.secret })
}

resource "sursa_webhook_secret_confirmation" "search" {
  webhook_id = var.webhook_id
  secret     = var.secret
  depends_on = [vault_kv_secret_v2.search]
}

resource "sursa_webhook_secret_revocation" "search" {
  webhook_id = var.webhook_id
  rotated_at = var.rotated_at
  depends_on = [sursa_webhook_secret_confirmation.search]
}
