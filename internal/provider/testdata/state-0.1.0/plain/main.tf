resource "sursa_webhook" "w" {
  url         = "https://hooks.example.com/plain"
  events      = ["card.published"]
  description = "Plain"
}

resource "sursa_webhook_secret_rotation" "r" {
  webhook_id   = sursa_webhook.w.id
  triggers     = { n = "2" }
  rotate_after = "90d"
}
