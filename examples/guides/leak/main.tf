resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published", "card.updated"]

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id   = sursa_webhook.search.id
  rotate_after = "90d"
  triggers     = { reason = "leaked in a build log" } # a new value rotates
}

resource "aws_secretsmanager_secret" "receiver" {
  name = "search/sursa-webhook"
}

# Then the receiver gets the new secret, and only that one.
resource "aws_secretsmanager_secret_version" "receiver" {
  secret_id     = aws_secretsmanager_secret.receiver.id
  secret_string = sursa_webhook_secret_rotation.search.secret
}

# Only then Sursa stops signing with the leaked one.
resource "sursa_webhook_secret_revocation" "search" {
  webhook_id = sursa_webhook.search.id
  rotated_at = sursa_webhook_secret_rotation.search.rotated_at
  depends_on = [aws_secretsmanager_secret_version.receiver]
}
