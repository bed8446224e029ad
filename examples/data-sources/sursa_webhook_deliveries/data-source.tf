data "sursa_webhook_deliveries" "failing" {
  webhook_id = sursa_webhook.search.id
  status     = "retrying"
  limit      = 20
}

output "answers_by_event" {
  value = { for d in data.sursa_webhook_deliveries.failing.deliveries : d.event_id => d.attempts[*].status_code }
}
