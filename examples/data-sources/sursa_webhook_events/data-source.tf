data "sursa_webhook_events" "cards" {
  type          = "card.*"
  created_since = "7d"
  limit         = 500
}

output "changed_cards" {
  value = distinct(data.sursa_webhook_events.cards.events[*].object_id)
}
