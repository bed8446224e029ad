# The configuration that `make demo` applies. The endpoint and the key come from
# SURSA_ENDPOINT and SURSA_API_KEY.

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
  url         = "https://hooks.example.com/sursa"
  description = "Keeps the search index fresh"
  events      = ["card.published", "card.updated"]

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id    = sursa_webhook.search.id
  triggers      = { rotation = var.rotation }
  rotate_after  = "90d"
  overlap_hours = 168
}

# A file stands for your secret store.
resource "terraform_data" "store" {
  triggers_replace = sursa_webhook_secret_rotation.search.version

  provisioner "local-exec" {
    command     = "umask 077 && printenv SECRET > secret.new && mv secret.new secret.txt"
    environment = { SECRET = sursa_webhook_secret_rotation.search.secret }
  }
}

resource "sursa_webhook_secret_confirmation" "search" {
  webhook_id = sursa_webhook.search.id
  secret     = sursa_webhook_secret_rotation.search.secret
  timeout    = "2s" # the default is 2m
  depends_on = [terraform_data.store]
}

resource "sursa_webhook_secret_revocation" "search" {
  webhook_id = sursa_webhook.search.id
  rotated_at = sursa_webhook_secret_rotation.search.rotated_at
  depends_on = [sursa_webhook_secret_confirmation.search]
}

data "sursa_webhook_health" "search" {
  webhook_ids = [sursa_webhook.search.id]
}

check "deliveries" {
  assert {
    condition     = data.sursa_webhook_health.search.healthy
    error_message = "Deliveries to the receiver are failing."
  }
}
