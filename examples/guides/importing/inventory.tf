data "sursa_webhooks" "all" {}

output "imports" {
  value = join("\n", [for webhook in data.sursa_webhooks.all.webhooks : <<-EOT
    import {
      to = sursa_webhook.webhook_${replace(webhook.id, "/\\W/", "_")}
      id = ${jsonencode(webhook.id)}
    }
    EOT
  ])
}
