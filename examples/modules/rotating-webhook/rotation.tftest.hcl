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
    rotation = "second"
  }

  assert {
    condition     = output.id == run.create.id && output.secret != run.create.secret
    error_message = "A rotation must change the secret and keep the webhook."
  }

  assert {
    condition     = sursa_webhook_secret_rotation.this.previous_secret == run.create.secret
    error_message = "The old secret must stay valid during the overlap."
  }
}
