import {
  to = sursa_webhook.search
  id = "https://hooks.example.com/sursa" # or the webhook's id
}
