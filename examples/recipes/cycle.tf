# 1. The entry's name is known without the secret. Give the receiver this name, and not the secret itself.
resource "aws_secretsmanager_secret" "receiver" {
  name = "search/sursa-webhook"
}

# 2. This stands for your receiver, such as a function with a generated URL.
resource "terraform_data" "receiver" {
  input = { secret_name = aws_secretsmanager_secret.receiver.name, url = "https://hooks.example.com/sursa" }
}

resource "sursa_webhook" "search" {
  url          = terraform_data.receiver.output.url
  events       = ["card.published"]
  store_secret = false
}

resource "sursa_webhook_secret_rotation" "search" {
  webhook_id = sursa_webhook.search.id
}

# 3. The value comes last. Until it is there the receiver answers 503, and Sursa retries.
resource "aws_secretsmanager_secret_version" "receiver" {
  secret_id     = aws_secretsmanager_secret.receiver.id
  secret_string = sursa_webhook_secret_rotation.search.secret

  lifecycle {
    replace_triggered_by = [sursa_webhook_secret_rotation.search.version]
  }
}
