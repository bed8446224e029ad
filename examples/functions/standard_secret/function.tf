resource "aws_secretsmanager_secret_version" "standard" {
  secret_id     = "search/standard-webhooks"
  secret_string = provider::sursa::standard_secret(sursa_webhook_secret_rotation.search.secret)
}
