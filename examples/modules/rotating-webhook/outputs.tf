output "id" {
  description = "The webhook's id."
  value       = sursa_webhook.this.id
}

output "status" {
  description = "active, paused or disabled."
  value       = sursa_webhook.this.status
}

output "secret" {
  description = "The current secret. Null with age_recipients."
  value       = sursa_webhook_secret_rotation.this.secret
  sensitive   = true
}

output "encrypted_secret" {
  description = "The current secret, encrypted to age_recipients."
  value       = sursa_webhook_secret_rotation.this.encrypted_secret
}

output "secret_version" {
  description = "A number that grows with each rotation, for *_wo_version arguments."
  value       = sursa_webhook_secret_rotation.this.version
}

output "rotated_at" {
  description = "When the current secret was issued."
  value       = sursa_webhook_secret_rotation.this.rotated_at
}

output "next_rotation_at" {
  description = "When the schedule is due."
  value       = sursa_webhook_secret_rotation.this.next_rotation_at
}
