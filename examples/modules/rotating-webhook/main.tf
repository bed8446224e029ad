# A webhook whose secret rotates on a schedule, or when var.rotation changes.

terraform {
  required_version = ">= 1.11"
  required_providers {
    sursa = { source = "sursa/sursa", version = ">= 0.4.0" }
  }
}

locals {
  # The spread follows from the URL, so that renaming the module does not move the schedule.
  days_early = var.spread_days == 0 ? 0 : parseint(substr(sha256(var.url), 0, 4), 16) % (var.spread_days + 1)
}

resource "sursa_webhook" "this" {
  url                = var.url
  description        = var.description
  events             = var.events
  payload            = var.payload
  resume_when_paused = var.resume_when_paused
  allow_duplicate    = var.allow_duplicate

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "this" {
  webhook_id         = sursa_webhook.this.id
  rotate_after       = var.rotate_after_days == 0 ? null : "${var.rotate_after_days - local.days_early}d"
  triggers           = { rotation = var.rotation }
  overlap_hours      = var.overlap_hours
  age_recipients     = var.age_recipients
  existing_secret_wo = var.existing_secret == "" ? null : var.existing_secret
}

# It names one rotation, so the next one has its whole overlap again.
resource "sursa_webhook_secret_revocation" "this" {
  count      = var.confirmed_rotated_at == null ? 0 : 1
  webhook_id = sursa_webhook_secret_rotation.this.webhook_id
  rotated_at = var.confirmed_rotated_at
}
