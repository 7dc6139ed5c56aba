variable "foundation" {
  description = "The foundation module's output, shared."
  type        = any
}

variable "workflow" {
  description = "The copy's workflow, if it is deployed."
  type        = string
}

variable "dead_batches" {
  description = "The dead-letter subscription, if replication is deployed."
  type        = string
}

variable "lag_alert_minutes" {
  description = "The lag at which to alert."
  type        = number
}

variable "notification_channels" {
  description = "Who is told of alerts."
  type        = list(string)
}
