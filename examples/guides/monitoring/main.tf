resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published", "card.updated"]
}

# A data source that refers to the webhook directly is not read while the
# webhook has a change pending. Through a local it is.
locals {
  webhook_ids = [sursa_webhook.search.id]
}

# Keep the data source outside the check block. Inside it, it makes
# `plan -detailed-exitcode` exit 2 even when all is well.
data "sursa_webhook_health" "ours" {
  webhook_ids = local.webhook_ids
}

check "deliveries" {
  assert {
    condition = data.sursa_webhook_health.ours.healthy
    error_message = join("\n", [
      for id, webhook in data.sursa_webhook_health.ours.webhooks :
      "Webhook ${id}: ${webhook.problem}"
      if !webhook.healthy
    ])
  }
}
