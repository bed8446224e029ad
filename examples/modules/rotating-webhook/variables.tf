variable "url" {
  description = "Where Sursa posts the events."
  type        = string
  nullable    = false

  validation {
    condition     = startswith(lower(trimspace(var.url)), "https://")
    error_message = "Sursa posts only to https URLs."
  }
}

variable "events" {
  description = "The event types to send."
  type        = set(string)
  default     = ["card.published", "card.updated"]
  nullable    = false

  validation {
    condition     = length(var.events) > 0
    error_message = "Name at least one event type, such as card.published."
  }
}

variable "description" {
  description = "Whose webhook this is. The status command and the alerts show it."
  type        = string
  default     = null
}

variable "payload" {
  description = "full, or thin to leave each event's data out."
  type        = string
  default     = "full"
  nullable    = false

  validation {
    condition     = contains(["full", "thin"], lower(trimspace(var.payload)))
    error_message = "The payload is full or thin."
  }
}

variable "resume_when_paused" {
  description = "Whether an apply resumes the webhook when Sursa has paused it."
  type        = bool
  default     = true
  nullable    = false
}

variable "allow_duplicate" {
  description = "Whether to create it although another webhook has the same URL, events and payload."
  type        = bool
  default     = false
  nullable    = false
}

variable "rotation" {
  description = "Any text. Change it to rotate the secret now."
  type        = string
  default     = "first"
  nullable    = false
}

variable "rotate_after_days" {
  description = "The first apply after the secret has reached this age rotates it. 0 turns the schedule off."
  type        = number
  default     = 90
  nullable    = false

  validation {
    condition     = var.rotate_after_days >= 0 && floor(var.rotate_after_days) == var.rotate_after_days
    error_message = "Give whole days, or 0 for no schedule."
  }
}

variable "spread_days" {
  description = "Rotate up to this many days earlier, so that a fleet does not rotate on one day. The number follows from the URL."
  type        = number
  default     = 0
  nullable    = false

  validation {
    condition     = var.spread_days >= 0 && floor(var.spread_days) == var.spread_days && (var.rotate_after_days == 0 || var.spread_days < var.rotate_after_days)
    error_message = "Give whole days, fewer than rotate_after_days."
  }
}

variable "overlap_hours" {
  description = "How long the previous secret keeps signing. With the default, a nightly job that fails to hand a secret over gets two more tries."
  type        = number
  default     = 72
  nullable    = false

  validation {
    condition     = contains(range(169), var.overlap_hours)
    error_message = "Give whole hours, from 0 to 168."
  }
}

variable "confirmed_rotated_at" {
  description = "To revoke by hand: once the receiver uses a rotation's secret, paste its rotated_at output here. That revokes the previous secret at once."
  type        = string
  default     = null

  validation {
    condition     = var.confirmed_rotated_at == null || can(timeadd(trimspace(var.confirmed_rotated_at), "0s"))
    error_message = "Give the rotated_at output, such as 2027-01-15T08:00:00Z."
  }
}

variable "age_recipients" {
  description = "Public age keys. With them, state holds the secret only in encrypted form. A change rotates."
  type        = set(string)
  default     = null
}

variable "existing_secret" {
  description = "The secret that the receiver holds, for the apply that imports the webhook and its rotation."
  type        = string
  default     = ""
  nullable    = false
  sensitive   = true
  ephemeral   = true
}
