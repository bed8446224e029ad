locals {
  webhooks = merge(
    { for name, webhook in module.production : "production/${name}" => webhook },
    { for name, webhook in module.staging : "staging/${name}" => webhook },
  )
  unknown_settings = flatten([
    for organisation, teams in local.teams : [
      for name, team in teams : [for setting in setsubtract(keys(team), keys(local.defaults)) : "${organisation}/${name}: ${setting}"]
    ]
  ])
}

output "webhooks" {
  value = {
    for name, webhook in local.webhooks :
    name => { id = webhook.id, rotated_at = webhook.rotated_at, next_rotation_at = webhook.next_rotation_at }
  }

  # A misspelt name would otherwise be ignored.
  precondition {
    condition     = length(local.unknown_settings) == 0
    error_message = "teams.yaml has unknown settings (${join(", ", local.unknown_settings)}). A team may set: ${join(", ", keys(local.defaults))}."
  }
  precondition {
    condition     = length(local.teams) == 2
    error_message = "teams.yaml must list the organisations production and staging, and no others."
  }
}

output "secrets" {
  value     = { for name, webhook in local.webhooks : name => webhook.secret }
  sensitive = true
}
