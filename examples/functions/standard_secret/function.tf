resource "aws_secretsmanager_secret" "standard" {
  name = "search/standard-webhooks"
}

resource "aws_secretsmanager_secret_version" "standard" {
  secret_id     = aws_secretsmanager_secret.standard.id
  secret_string = provider::sursa::standard_secret(sursa_webhook_secret_rotation.search.secret)

  lifecycle {
    replace_triggered_by = [sursa_webhook_secret_rotation.search.version]
  }
}
