# A team with `adopt: true` takes over the live webhook that has its URL, and keeps that webhook's secret.

locals {
  adopted = {
    for organisation, teams in local.teams :
    organisation => { for name, team in teams : name => team.url if team.adopt }
  }
  adopted_names = flatten([for organisation, teams in local.adopted : formatlist("%s/%s", organisation, keys(teams))])
}

variable "existing_secrets" {
  description = "The secrets that adopted teams' receivers hold, under names such as production/billing."
  type        = map(string)
  default     = {}
  sensitive   = true
  ephemeral   = true

  # Without its secret, an adopted webhook would be rotated.
  validation {
    condition     = alltrue([for name in local.adopted_names : try(trimspace(var.existing_secrets[name]), "") != ""])
    error_message = "Pass the secret of each of: ${join(", ", local.adopted_names)}. Once a team is adopted, remove its `adopt: true`."
  }

  # Without `adopt: true`, the team would get a second webhook.
  validation {
    condition     = alltrue([for name in keys(var.existing_secrets) : contains(local.adopted_names, name)])
    error_message = "Pass secrets only for teams that have `adopt: true`."
  }
}

import {
  for_each = local.adopted.production
  to       = module.production[each.key].sursa_webhook.this
  id       = each.value
}

import {
  for_each = local.adopted.production
  to       = module.production[each.key].sursa_webhook_secret_rotation.this
  id       = each.value
}

import {
  for_each = local.adopted.staging
  to       = module.staging[each.key].sursa_webhook.this
  id       = each.value
}

import {
  for_each = local.adopted.staging
  to       = module.staging[each.key].sursa_webhook_secret_rotation.this
  id       = each.value
}
