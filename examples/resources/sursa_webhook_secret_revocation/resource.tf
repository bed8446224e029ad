resource "sursa_webhook_secret_revocation" "search" {
  webhook_id = sursa_webhook.search.id
  rotated_at = sursa_webhook_secret_rotation.search.rotated_at

  # Revoke only once the receiver has the new secret.
  depends_on = [sursa_webhook_secret_confirmation.search]
}
