resource "sursa_webhook" "w" {
  url          = "https://hooks.example.com/sursa"
  events       = ["card.published"]
  store_secret = false
}

resource "sursa_webhook_secret_rotation" "r" {
  webhook_id         = sursa_webhook.w.id
  existing_secret_wo = "whsec_i0v-_ObncsY5n6nJ1eocg-M7bC1blsTaODGaHwmG22M"
}
