data "sursa_webhook_event" "suspect" {
  id = "evt_5f0c1e9a7b3d4c2e8a6f0b1d9c7e3a24"
}

output "details" {
  value = jsondecode(data.sursa_webhook_event.suspect.data)
}
