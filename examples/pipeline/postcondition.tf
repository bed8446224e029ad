resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published", "card.updated"]

  lifecycle {
    postcondition {
      condition     = self.status != "disabled"
      error_message = "The receiver answered 410, so Sursa sends it nothing. Fix it, and apply with -replace."
    }
  }
}
