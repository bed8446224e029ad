resource "sursa_webhook" "w" {
  url    = "https://hooks.example.com/only"
  events = ["card.published"]
}
