resource "sursa_webhook" "w" {
  url          = "https://hooks.example.com/sursa"
  events       = ["card.published"]
  store_secret = false
}

resource "sursa_webhook_secret_rotation" "r" {
  webhook_id = sursa_webhook.w.id
  triggers   = { n = "2" }
}
