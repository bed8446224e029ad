resource "sursa_webhook_secret_confirmation" "search" {
  webhook_id = sursa_webhook.search.id
  secret     = sursa_webhook_secret_rotation.search.secret

  # Ask only once the secret is in the store that the receiver reads.
  depends_on = [aws_secretsmanager_secret_version.receiver]
}
