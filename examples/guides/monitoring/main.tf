resource "sursa_webhook" "search" {
  url                = "https://hooks.example.com/sursa"
  events             = ["card.published", "card.updated"]
  resume_when_paused = true
}

# Keep data sources outside the check block. Inside it, they make
# `plan -detailed-exitcode` exit 2 even when all is well.
data "sursa_webhook_deliveries" "missed" {
  webhook_id = sursa_webhook.search.id
  status     = "exhausted"
}

data "sursa_webhooks" "paused" {
  status = "paused"
}

check "deliveries" {
  assert {
    condition     = !contains(data.sursa_webhooks.paused.webhooks[*].id, sursa_webhook.search.id)
    error_message = "The webhook is paused."
  }
  assert {
    condition     = length(data.sursa_webhook_deliveries.missed.deliveries) == 0
    error_message = "Sursa gave up on: ${join(", ", data.sursa_webhook_deliveries.missed.deliveries[*].event_id)}"
  }
}
