# The demo adds this file to adopt a webhook that was made outside Terraform.

import {
  to = sursa_webhook.audit
  id = "https://audit.example.com/sursa"
}

resource "sursa_webhook" "audit" {
  url    = "https://audit.example.com/sursa"
  events = ["card.archived"]
}
