variable "foundation" {
  description = "The foundation module's output, shared."
  type        = any
}

variable "component" {
  description = "Ends the account's name."
  type        = string
}

variable "database_role" {
  description = "Its role on the Spanner database. Without one it only calls others, and is granted no data."
  type        = string
  default     = null
}

variable "writes_metrics" {
  description = "Whether it exports metrics."
  type        = bool
  default     = false
}

variable "output_buckets" {
  description = "Buckets that it writes, besides the deployment's own."
  type        = set(string)
  default     = []
}
