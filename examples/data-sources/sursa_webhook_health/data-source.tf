data "sursa_webhook_health" "all" {
  created_since = "3d"
}

output "failing_since" {
  value = { for id, webhook in data.sursa_webhook_health.all.webhooks : id => webhook.failing_since if !webhook.healthy }
}
