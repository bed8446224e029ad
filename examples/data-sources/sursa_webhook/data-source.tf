# A webhook that another team manages.
data "sursa_webhook" "audit" {
  url = "https://audit.example.com/sursa"
}

output "audit_status" {
  value = data.sursa_webhook.audit.status
}
