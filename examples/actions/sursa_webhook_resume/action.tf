# terraform apply -invoke=action.sursa_webhook_resume.search
action "sursa_webhook_resume" "search" {
  config {
    webhook_id = sursa_webhook.search.id
  }
}
