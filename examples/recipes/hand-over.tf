removed {
  from = sursa_webhook.search
  lifecycle {
    destroy = false
  }
}

removed {
  from = sursa_webhook_secret_rotation.search
  lifecycle {
    destroy = false
  }
}
