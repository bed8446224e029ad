variables {
  url = "https://hooks.example.com/module-test"
}

run "create" {
  assert {
    condition     = sursa_webhook.this.status == "active"
    error_message = "The webhook is not active."
  }
}

run "rotate" {
  variables {
    rotation   = "second"
    old_id     = run.create.id
    old_secret = run.create.secret
  }

  assert {
    condition     = output.id == var.old_id && output.secret != var.old_secret
    error_message = "A rotation must change the secret and keep the webhook."
  }

  assert {
    condition     = sursa_webhook_secret_rotation.this.previous_secret == var.old_secret
    error_message = "The old secret must stay valid during the overlap."
  }
}
