variable "foundation" {
  description = "The foundation module's output, shared."
  type        = any
}

variable "component" {
  description = "Ends the function's name."
  type        = string
}

variable "entry_point" {
  description = "The function's class."
  type        = string
}

variable "account" {
  description = "The account that it runs as."
  type        = object({ email = string })
}

variable "caller" {
  description = "The one account that may call it."
  type        = object({ member = string })
}

variable "environment" {
  description = "Variables besides the settings."
  type        = map(string)
  default     = {}
}

variable "limits" {
  description = "Its size. The service's defaults suit no JVM."
  type        = object({ cpu = number, memory_gib = number, timeout_seconds = number, concurrency = number, max_instances = number })
}
