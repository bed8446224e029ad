action "sursa_webhook_redeliver" "missed" {
  config {
    webhook_id   = local.webhook_id
    delivery_ids = reverse(data.sursa_webhook_deliveries.missed.deliveries[*].id) # oldest first
  }
}
