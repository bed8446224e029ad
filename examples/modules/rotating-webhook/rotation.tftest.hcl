variables {
  url             = "https://hooks.example.com/module-test"
  existing_secret = "" # terraform test needs a value for every ephemeral variable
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

run "revoke" {
  variables {
    rotation             = "second"
    confirmed_rotated_at = run.rotate.rotated_at
  }
}

run "rotate_again" {
  variables {
    rotation             = "third"
    confirmed_rotated_at = run.revoke.rotated_at
  }

  assert {
    condition     = sursa_webhook_secret_revocation.this[0].rotated_at != output.rotated_at
    error_message = "A revocation must apply to one rotation only."
  }
}

run "drop_the_confirmation" {
  variables {
    rotation = "third"
  }

  assert {
    condition     = sursa_webhook_secret_rotation.this.previous_secret_expires_at != null
    error_message = "The last rotation must have kept its overlap."
  }
}
