resource "sursa_webhook" "search" {
  url    = "https://hooks.example.com/sursa"
  events = ["card.published", "card.updated"]

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id   = sursa_webhook.search.id
  rotate_after = "90d"
  triggers     = { reason = "initial" } # change this to rotate now
}

# Wherever the receiver reads its secret from.
resource "aws_secretsmanager_secret" "receiver" {
  name = "search/sursa-webhook"
}

resource "aws_secretsmanager_secret_version" "receiver" {
  secret_id     = aws_secretsmanager_secret.receiver.id
  secret_string = sursa_webhook_secret_rotation.search.secret
}
