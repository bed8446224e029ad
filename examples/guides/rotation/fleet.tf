locals {
  receivers = {
    search = "https://search.example.com/sursa"
    audit  = "https://audit.example.com/sursa"
  }
}

resource "sursa_webhook" "fleet" {
  for_each = local.receivers
  url      = each.value
  events   = ["card.published"]

  store_secret = false # the rotation holds the secret
}

resource "sursa_webhook_secret_rotation" "fleet" {
  for_each   = local.receivers
  webhook_id = sursa_webhook.fleet[each.key].id

  # From 76 to 90 days, by name, so that the fleet does not rotate on one day.
  rotate_after = "${90 - parseint(substr(sha256(each.key), 0, 4), 16) % 15}d"
}
