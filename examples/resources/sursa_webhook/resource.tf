resource "sursa_webhook" "search" {
  url         = "https://hooks.example.com/sursa"
  description = "Keeps the search index fresh"
  events      = ["card.published", "card.updated", "card.archived"]
}
