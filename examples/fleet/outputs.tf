locals {
  webhooks = merge(
    { for name, webhook in module.production : "production/${name}" => webhook },
    { for name, webhook in module.staging : "staging/${name}" => webhook },
  )
  unknown_names = concat(
    tolist(setsubtract(keys(local.teams), ["production", "staging"])),
    flatten([for teams in local.teams : [for team in teams : setsubtract(keys(team), keys(local.defaults))]]),
  )
}

output "webhooks" {
  value = {
    for name, webhook in local.webhooks :
    name => { id = webhook.id, rotated_at = webhook.rotated_at, next_rotation_at = webhook.next_rotation_at }
  }

  # A misspelt name would otherwise be ignored.
  precondition {
    condition     = length(local.unknown_names) == 0
    error_message = "teams.yaml has names that mean nothing here: ${join(", ", local.unknown_names)}."
  }
}

# In your copy, write each secret to the store that its receiver reads.
output "secrets" {
  value     = { for name, webhook in local.webhooks : name => webhook.secret }
  sensitive = true
}
