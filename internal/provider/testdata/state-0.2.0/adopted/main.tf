resource "sursa_webhook" "w" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published"]
}

resource "sursa_webhook_secret_rotation" "r" {
  webhook_id         = sursa_webhook.w.id
  existing_secret_wo = "whsec_ieFscK-iN4EiH-Q_l-8Y9DwFO-3f3pn3YdLg6xSMwYk"
}
