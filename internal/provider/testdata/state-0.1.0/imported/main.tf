resource "sursa_webhook" "w" {
  url    = "https://hooks.example.com/imported"
  events = ["card.published"]
}

import {
  to = sursa_webhook.w
  id = "https://hooks.example.com/imported"
}
