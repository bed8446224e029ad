import {
  to = sursa_webhook_secret_rotation.search
  id = "https://hooks.example.com/sursa" # or the webhook's id
}
