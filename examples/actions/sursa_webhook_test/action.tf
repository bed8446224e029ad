# terraform apply -invoke=action.sursa_webhook_test.search
action "sursa_webhook_test" "search" {
  config {
    webhook_id = sursa_webhook.search.id
  }
}
