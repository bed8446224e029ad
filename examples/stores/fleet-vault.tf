# Copy this into the fleet's directory. It cannot go into the module: a store that takes a secret
# from a module depends on all that is in it, so a confirmation there would make a cycle.

# Each team needs a store_entry of its own. That name is the key here, so that renaming a team leaves its entry alone.
locals {
  entries = {
    production = { for name, team in local.teams.production : team.store_entry => module.production[name] }
    staging    = { for name, team in local.teams.staging : team.store_entry => module.staging[name] }
  }
}

resource "vault_kv_secret_v2" "production" {
  for_each  = local.entries.production
  mount     = "secret"
  name      = each.key
  data_json = jsonencode({ secret = each.value.secret })
}

resource "sursa_webhook_secret_confirmation" "production" {
  for_each   = local.entries.production
  provider   = sursa.production
  webhook_id = each.value.id
  secret     = each.value.secret
  depends_on = [vault_kv_secret_v2.production]
}

resource "sursa_webhook_secret_revocation" "production" {
  for_each   = local.entries.production
  provider   = sursa.production
  webhook_id = each.value.id
  rotated_at = each.value.rotated_at
  depends_on = [sursa_webhook_secret_confirmation.production]
}

resource "vault_kv_secret_v2" "staging" {
  for_each  = local.entries.staging
  mount     = "secret"
  name      = each.key
  data_json = jsonencode({ secret = each.value.secret })
}

resource "sursa_webhook_secret_confirmation" "staging" {
  for_each   = local.entries.staging
  provider   = sursa.staging
  webhook_id = each.value.id
  secret     = each.value.secret
  depends_on = [vault_kv_secret_v2.staging]
}

resource "sursa_webhook_secret_revocation" "staging" {
  for_each   = local.entries.staging
  provider   = sursa.staging
  webhook_id = each.value.id
  rotated_at = each.value.rotated_at
  depends_on = [sursa_webhook_secret_confirmation.staging]
}
