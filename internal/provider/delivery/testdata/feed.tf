variable "since" {
  description = "When the trouble began, such as 2027-01-31."
  type        = string
}

data "sursa_webhook_events" "recent" {
  created_since = var.since
}

data "sursa_webhook_deliveries" "arrived" {
  webhook_id    = local.webhook_id
  status        = "succeeded"
  created_since = var.since
}

output "missed_events" {
  value = setsubtract(
    [for event in data.sursa_webhook_events.recent.events : event.id if contains(sursa_webhook.search.events, event.type)],
    data.sursa_webhook_deliveries.arrived.deliveries[*].event_id,
  )
}
