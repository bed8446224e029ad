resource "sursa_webhook" "search" {
  url                = "https://hooks.example.com/sursa"
  events             = ["card.published", "card.updated"]
  resume_when_paused = true
}

# A data source that refers to the webhook directly is not read while the webhook
# has a change pending, such as a resume. Through a local it is.
locals {
  webhook_id = sursa_webhook.search.id
}

# Keep data sources outside the check block. Inside it, they make
# `plan -detailed-exitcode` exit 2 even when all is well.
data "sursa_webhook_deliveries" "missed" {
  webhook_id = local.webhook_id
  status     = "exhausted"
}

data "sursa_webhooks" "paused" {
  status = "paused"
}

check "deliveries" {
  assert {
    condition     = !contains(data.sursa_webhooks.paused.webhooks[*].id, local.webhook_id)
    error_message = "The webhook is paused."
  }
  assert {
    condition     = length(data.sursa_webhook_deliveries.missed.deliveries) == 0
    error_message = "Sursa gave up on: ${join(", ", data.sursa_webhook_deliveries.missed.deliveries[*].event_id)}"
  }
}
