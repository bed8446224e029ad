resource "sursa_webhook" "w" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published"]
}
