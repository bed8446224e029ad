resource "sursa_webhook" "w" {
  url          = "https://hooks.example.com/sursa"
  events       = ["card.published"]
  store_secret = false
}

resource "sursa_webhook_secret_rotation" "r" {
  webhook_id = sursa_webhook.w.id
  triggers   = { n = "1" }
}

resource "sursa_webhook_secret_revocation" "r" {
  webhook_id = sursa_webhook.w.id
  rotated_at = sursa_webhook_secret_rotation.r.rotated_at
}
