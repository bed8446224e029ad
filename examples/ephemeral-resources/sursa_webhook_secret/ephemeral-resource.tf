variable "age_recipient" {
  description = "The public key, age1…"
  type        = string
}

variable "age_identity" {
  description = "The private key. A variable that is only sensitive would be stored in the plan file."
  type        = string
  sensitive   = true
  ephemeral   = true
}

resource "sursa_webhook" "search" {
  url          = "https://hooks.example.com/sursa"
  events       = ["card.published", "card.updated"]
  store_secret = false
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id     = sursa_webhook.search.id
  rotate_after   = "90d"
  age_recipients = [var.age_recipient]
}

ephemeral "sursa_webhook_secret" "search" {
  encrypted_secret = sursa_webhook_secret_rotation.search.encrypted_secret
  age_identity     = var.age_identity
}

resource "aws_secretsmanager_secret" "receiver" {
  name = "search/sursa-webhook"
}

resource "aws_secretsmanager_secret_version" "receiver" {
  secret_id                = aws_secretsmanager_secret.receiver.id
  secret_string_wo         = ephemeral.sursa_webhook_secret.search.secret
  secret_string_wo_version = sursa_webhook_secret_rotation.search.version
}
