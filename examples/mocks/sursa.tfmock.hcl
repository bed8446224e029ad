# Defaults for mock_provider, whose random strings would fail the provider's validators.

mock_resource "sursa_webhook" {
  defaults = {
    status     = "active"
    created_at = "2027-01-01T00:00:00Z"
    secret     = "whsec_bW9jayBzZWNyZXQgZnJvbSByZWdpc3RyYXRpb24"
  }
}

mock_resource "sursa_webhook_secret_rotation" {
  defaults = {
    secret                     = "whsec_bW9jayBzZWNyZXQgZnJvbSBhIHJvdGF0aW9u"
    previous_secret            = "whsec_bW9jayBzZWNyZXQgZnJvbSByZWdpc3RyYXRpb24"
    version                    = 1
    status                     = "current"
    rotated_at                 = "2027-01-01T00:00:00Z"
    expected_secret_issued_at  = "2027-01-01T00:00:00Z"
    next_rotation_at           = "2027-04-01T00:00:00Z"
    previous_secret_expires_at = "2027-01-02T00:00:00Z"
  }
}

mock_resource "sursa_webhook_secret_confirmation" {
  defaults = {
    confirmed_at = "2027-01-01T00:00:00Z"
  }
}

mock_data "sursa_webhook" {
  defaults = {
    url        = "https://hooks.example.com/mock"
    events     = ["card.published"]
    payload    = "full"
    status     = "active"
    created_at = "2027-01-01T00:00:00Z"

    secret_issued_at           = "2027-01-01T00:00:00Z"
    previous_secret_expires_at = "2027-01-02T00:00:00Z"
  }
}

mock_data "sursa_webhook_health" {
  defaults = {
    healthy = true
  }
}
