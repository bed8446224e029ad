# One webhook per team in teams.yaml, in two organisations.

terraform {
  required_version = ">= 1.11"
  required_providers {
    sursa = { source = "sursa/sursa", version = "~> 0.4.0" }
  }
}

variable "api_keys" {
  description = "Each organisation's API key."
  type        = object({ production = string, staging = string })
  sensitive   = true
  ephemeral   = true
}

provider "sursa" {
  alias   = "production"
  api_key = var.api_keys.production
}

provider "sursa" {
  alias   = "staging"
  api_key = var.api_keys.staging
}

locals {
  # A null takes the module's default.
  defaults = {
    url                  = null
    store_entry          = null
    description          = null
    events               = null
    payload              = null
    rotation             = null
    rotate_after_days    = 90
    overlap_hours        = null
    confirmed_rotated_at = null
    adopt                = false
  }
  teams = {
    for organisation, teams in yamldecode(trimprefix(file("${path.module}/teams.yaml"), "\ufeff")) :
    organisation => { for name in teams == null ? [] : keys(teams) : name => merge(local.defaults, teams[name]) }
  }
}

module "production" {
  source    = "../modules/rotating-webhook"
  for_each  = local.teams.production
  providers = { sursa = sursa.production }

  url                  = each.value.url
  description          = coalesce(each.value.description, each.key)
  events               = each.value.events
  payload              = each.value.payload
  rotation             = each.value.rotation
  rotate_after_days    = each.value.rotate_after_days
  spread_days          = floor(each.value.rotate_after_days / 6)
  overlap_hours        = each.value.overlap_hours
  confirmed_rotated_at = each.value.confirmed_rotated_at
  existing_secret      = lookup(var.existing_secrets, "production/${each.key}", null)
}

module "staging" {
  source    = "../modules/rotating-webhook"
  for_each  = local.teams.staging
  providers = { sursa = sursa.staging }

  url                  = each.value.url
  description          = coalesce(each.value.description, each.key)
  events               = each.value.events
  payload              = each.value.payload
  rotation             = each.value.rotation
  rotate_after_days    = each.value.rotate_after_days
  spread_days          = floor(each.value.rotate_after_days / 6)
  overlap_hours        = each.value.overlap_hours
  confirmed_rotated_at = each.value.confirmed_rotated_at
  existing_secret      = lookup(var.existing_secrets, "staging/${each.key}", null)
}
