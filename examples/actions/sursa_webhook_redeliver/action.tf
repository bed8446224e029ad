data "sursa_webhook_deliveries" "updates" {
  webhook_id    = sursa_webhook.search.id
  event_type    = "card.updated"
  created_since = "7d"
}

# terraform apply -invoke=action.sursa_webhook_redeliver.updates
action "sursa_webhook_redeliver" "updates" {
  config {
    webhook_id   = sursa_webhook.search.id
    delivery_ids = reverse(data.sursa_webhook_deliveries.updates.deliveries[*].id) # oldest first
  }
}
