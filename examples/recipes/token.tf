variable "gateway_token" {
  type      = string
  sensitive = true # so that plans hide the URL
}

resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa?token=${urlencode(var.gateway_token)}"
  events = ["card.published"]
}
