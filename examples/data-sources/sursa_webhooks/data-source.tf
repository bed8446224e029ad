data "sursa_webhooks" "paused" {
  status = "paused"
  event  = "card.*"
}

output "paused_webhook_ids" {
  value = data.sursa_webhooks.paused.webhooks[*].id
}
