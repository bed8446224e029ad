# By the webhook's id or URL. Set existing_secret_wo before the next apply, or that one rotates.
terraform import sursa_webhook_secret_rotation.search 1001
