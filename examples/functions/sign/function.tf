locals {
  probe = jsonencode({ id = "evt_probe", type = "card.published", test = true })
}

# Headers with which the receiver accepts local.probe for the next 5 minutes.
output "probe_headers" {
  value     = provider::sursa::sign([sursa_webhook_secret_rotation.search.secret], "evt_probe", plantimestamp(), local.probe)
  sensitive = true
}
