# terraform apply -invoke=action.sursa_webhook_recover.search
action "sursa_webhook_recover" "search" {
  config {
    webhook_id = sursa_webhook.search.id
  }
}
