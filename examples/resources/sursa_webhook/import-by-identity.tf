import {
  to       = sursa_webhook.search
  identity = { id = "1001" }
}
