moved {
  from = restapi_object.search
  to   = sursa_webhook.search
}

resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published", "card.updated"]
}
