terraform {
  required_providers {
    sursa = { source = "sursa/sursa", version = "~> 0.4.0" }
    vault = { source = "hashicorp/vault", version = "~> 5.9" }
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

resource "vault_kv_secret_v2" "search" {
  mount     = "secret"
  name      = "search/sursa-webhook"
  data_json = jsonencode({ secret = sursa_webhook_secret_rotation.search.secret })
}

resource "sursa_webhook_secret_confirmation" "search" {
  webhook_id = sursa_webhook.search.id
  secret     = sursa_webhook_secret_rotation.search.secret
  depends_on = [vault_kv_secret_v2.search]
}

resource "sursa_webhook_secret_revocation" "search" {
  webhook_id = sursa_webhook.search.id
  rotated_at = sursa_webhook_secret_rotation.search.rotated_at
  depends_on = [sursa_webhook_secret_confirmation.search]
}
