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
