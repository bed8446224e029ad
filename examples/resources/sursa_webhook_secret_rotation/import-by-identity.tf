import {
  to       = sursa_webhook_secret_rotation.search
  identity = { webhook_id = "1001" }
}
